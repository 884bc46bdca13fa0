declare module "saxen" {
  export function decode(text: string): string;
  export class Parser {
    on(event: "openTag", hear: (name: string, attributes: () => Record<string, string>) => void): this;
    on(event: "closeTag" | "text" | "cdata", hear: (value: string) => void): this;
    on(event: "error", hear: (error: Error) => void): this;
    write(xml: string): this;
    end(): Error | null;
  }
}
