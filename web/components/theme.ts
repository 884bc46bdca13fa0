import { createPreference } from "./preference.ts";

/** Shared by all the pages. Importing this applies it. */
export const theme = createPreference("theme", ["system", "light", "dark"]);

function apply() {
  document.documentElement.dataset.theme = theme.get();
}

apply();
theme.subscribe(apply);
