export interface Addresses {
  url: string;
  playground: string;
  chat?: string | undefined;
  console?: string | undefined;
}

export function describeAddresses({ playground, chat, console }: Addresses): string {
  const lines = [
    `Playground: ${playground}`,
    chat && `Web chat:   ${chat}`,
    `Console:    ${console || "off until you set ADMIN_TOKEN in .env"}`,
  ];
  return `\n${lines.filter(Boolean).join("\n")}\n`;
}
