import { command } from "../command.ts";
import { withProgress } from "../terminal.ts";
import { DOTENV_ARG, loadVariables } from "../variables.ts";

export default command({
  args: DOTENV_ARG,
  examples: ["--dotenv .env.production"],
  async run(args) {
    loadVariables(args);
    const { migrateDatabase } = await import("../../lib/hosts/node/migrate.ts");
    await withProgress("Migrating", migrateDatabase());
    return { data: { migrated: true }, text: "The database is up to date." };
  },
});
