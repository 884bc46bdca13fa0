import { useRef, useState } from "react";
import { report } from "../toast.tsx";

const REST_MS = 1000;

/** Makes a double click one press: nothing more is taken while one is under way, or just after. */
export function usePress() {
  const [isResting, setResting] = useState(false);
  const isTaken = useRef(false);

  function rest(isOn: boolean) {
    isTaken.current = isOn;
    setResting(isOn);
  }

  function press(act: () => Promise<unknown>) {
    if (isTaken.current) return;
    rest(true);
    act()
      .catch(report)
      .finally(() => setTimeout(rest, REST_MS, false));
  }

  return { isResting, press };
}
