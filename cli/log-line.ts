import { note } from "./terminal.ts";

/** Shows a line of the bot's JSON log the way a person reads it. */
export function noteLogLine(line: string): void {
  const { time, level, message, ...fields } = JSON.parse(line);
  const details = Object.entries(fields).map(([name, value]) => ` ${name}=${JSON.stringify(value)}`);
  void note(`${new Date(time).toTimeString().slice(0, 8)} ${level.padEnd(5)} ${message}${details.join("")}`);
}
