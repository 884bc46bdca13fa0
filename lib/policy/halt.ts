import type { Exhausted } from "../store/budgets.ts";

export type Obstacle =
  | { kind: "paused" }
  /** Other turns have reserved what is left. */
  | { kind: "busy" }
  /** A whole window's allowance would not be enough. */
  | { kind: "tooLarge"; key: string }
  | ({ kind: "spent" } & Exhausted);

/** The policy lets the agent go no further. */
export class Halt extends Error {
  override name = "Halt";
  readonly obstacle: Obstacle;

  constructor(obstacle: Obstacle) {
    super(obstacle.kind === "paused" ? "The bot is paused" : "A budget has no room for the model call");
    this.obstacle = obstacle;
  }
}
