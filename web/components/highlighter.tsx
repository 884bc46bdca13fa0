import { common, createLowlight } from "lowlight";
import type { ReactNode } from "react";

const lowlight = createLowlight(common);

type Token = ReturnType<typeof lowlight.highlight>["children"][number];

function toElement(token: Token, index: number): ReactNode {
  if (token.type !== "element") return "value" in token ? token.value : null;
  return (
    <span key={index} className={(token.properties.className as string[]).join(" ")}>
      {token.children.map(toElement)}
    </span>
  );
}

export function highlight(text: string, language: string): ReactNode {
  return lowlight.registered(language) ? lowlight.highlight(language, text).children.map(toElement) : text;
}
