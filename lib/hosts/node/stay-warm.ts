const FLAG = "--memory-reducer-gc-count";

/**
 * After eight quiet seconds V8 shrinks its heap and throws most optimised code away. A bot is quiet between any two
 * bursts, and each then cost half as much CPU again. Call this after the start: a changed flag voids the compile cache.
 */
export function stayWarm(): void {
  if (process.execArgv.some((argument) => argument.startsWith(FLAG))) return;
  process.getBuiltinModule("node:v8").setFlagsFromString(`${FLAG}=0`);
}
