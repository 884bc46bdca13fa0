// Loaded after the first paint, as no page starts with a menu or a dialog open.
export { Dialog, DropdownMenu } from "radix-ui";
