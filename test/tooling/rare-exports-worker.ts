import { useRareExports } from "./rare-exports.ts";

export default { fetch: async () => new Response(await useRareExports()) };
