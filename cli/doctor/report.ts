import { HOST_TITLES, type HostName } from "../hosts.ts";
import { oneLine } from "../terminal.ts";
import type { Finding } from "./check.ts";

export interface Report {
  host: HostName;
  mode: string;
  findings: Finding[];
}

function table(findings: Finding[]): string[] {
  const width = Math.max(...findings.map(({ check }) => check.length));
  const row = (status: string, check: string, text: string) =>
    `${status.padEnd(4)}  ${check.padEnd(width)}  ${oneLine(text)}`;
  return findings.flatMap((it) =>
    "fix" in it
      ? [row(it.status.toUpperCase(), it.check, it.message), row("", "", `Fix: ${it.fix}`)]
      : row(it.status, it.check, it.message),
  );
}

const counted = (count: number, thing: string) => `${count || "no"} ${thing}${count === 1 ? "" : "s"}`;

export const isSound = ({ findings }: Report): boolean => findings.every(({ status }) => status !== "fail");

export function reportText({ host, mode, findings }: Report): string {
  const count = (wanted: Finding["status"]) => findings.filter(({ status }) => status === wanted).length;
  const total = `Checked for ${mode} on ${HOST_TITLES[host]}: ${counted(count("fail"), "fault")}, ${counted(count("warn"), "warning")}.`;
  return [...table(findings), "", total].join("\n").trim();
}
