export const HOSTS = ["node", "vercel", "cloudflare"] as const;

export type HostName = (typeof HOSTS)[number];

export const HOST_TITLES: Record<HostName, string> = {
  node: "Node",
  vercel: "Vercel",
  cloudflare: "Cloudflare Workers",
};
