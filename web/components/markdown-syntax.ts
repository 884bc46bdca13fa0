/** As much of remark's processor as a plugin needs in order to change the syntax. */
export interface Processor {
  data(): object;
}

/** Adds an extension of the parser's, and one that makes nodes of what it finds. */
export function extendSyntax(processor: Processor, syntax: object, nodes?: object): void {
  const data: Partial<Record<"micromarkExtensions" | "fromMarkdownExtensions", object[]>> = processor.data();
  data.micromarkExtensions = [...(data.micromarkExtensions ?? []), syntax];
  if (nodes) data.fromMarkdownExtensions = [...(data.fromMarkdownExtensions ?? []), nodes];
}

/** Where a formula begins. The rule for one dollar sign is Pandoc's, which leaves prices and `$HOME/$USER` alone. */
export const FORMULA_START = /\$\$|\$(?=\S)[^$\n`]{0,500}[^\s$\\`]\$(?!\w)|\\\(|\\\[(?![\w .-]*\w\\\])/;
