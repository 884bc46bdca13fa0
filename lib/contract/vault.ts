export interface VaultEntry {
  name: string;
  value: string;
}

/** Small named values that outlive Redis. Whoever stores a secret encrypts it first. */
export interface Vault {
  get(name: string): Promise<string | undefined>;
  set(name: string, value: string, ttlMs?: number): Promise<void>;
  /** Removes a value, and returns it to one caller only. */
  take(name: string): Promise<string | undefined>;
  /** Writes only if the value is still `before`, and says whether it did. Nothing stands for no value. */
  swap(name: string, before: string | undefined, after: string | undefined, ttlMs?: number): Promise<boolean>;
  /** All whose names start with the prefix. */
  list(prefix: string): Promise<VaultEntry[]>;
}
