import { useEffect, useState } from "react";

/** Makes a hook that gives a module once it has arrived. Until then, or if it never does, the caller shows less. */
export function loadedLater<Module>(load: () => Promise<Module>) {
  let arrived: Module | undefined;
  return function useLoaded(isWanted = true): Module | undefined {
    const [module, setModule] = useState(arrived);
    useEffect(() => {
      if (!isWanted) return;
      load().then(
        (loaded) => {
          arrived = loaded;
          setModule(loaded);
        },
        () => {},
      );
    }, [isWanted]);
    return module;
  };
}
