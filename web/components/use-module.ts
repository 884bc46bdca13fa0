import { useEffect, useState } from "react";

const arrived = new Map<() => Promise<unknown>, unknown>();

/** Gives a module once it has arrived. Until then, or if it never does, the caller shows less. `load` must be a constant. */
export function useModule<Module>(load: () => Promise<Module>, isWanted = true): Module | undefined {
  const [module, setModule] = useState(arrived.get(load) as Module | undefined);
  useEffect(() => {
    if (!isWanted) return;
    load().then(
      (loaded) => {
        arrived.set(load, loaded);
        setModule(loaded);
      },
      () => {},
    );
  }, [load, isWanted]);
  return module;
}
