export interface Addresses {
  url: string;
  playground: string;
  chat?: string | undefined;
  console?: string | undefined;
}

export function describeAddresses({ playground, chat, console }: Addresses): string {
  const lines = [`Playground: ${playground}`, chat && `Web chat:   ${chat}`, console && `Console:    ${console}`];
  return `\n${lines.filter(Boolean).join("\n")}\n`;
}
