/** Text on one line, which Markdown shows as it is. */
export const literal = (text: string) => text.replace(/\s+/g, " ").replace(/[\\`*_{}[\]<>#|~&!]/g, "\\$&");
