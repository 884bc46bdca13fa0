// Stands in for discord.js in a Worker, where its socket cannot run. The Chat SDK's Discord adapter imports these
// names for that socket alone.

export class Client {
  constructor() {
    throw new Error("discord.js cannot run in a Worker. Use discord() from threadline/discord.");
  }
}

export const Events = {};
export const GatewayIntentBits = {};
export const Partials = {};
