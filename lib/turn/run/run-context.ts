import type { RunContext } from "../../agent/context.ts";
import { callsWithRequests, type Run } from "../../store/run.ts";
import type { Context } from "../../config/options.ts";
import { SCOPE } from "../../tools/scope.ts";
import { attachGenerated, recordCall, saveAttached } from "../../agent/output/artifacts.ts";
import { agentOf, readyAgent } from "../../agent/ready.ts";
import { canBeSettled } from "../people.ts";
import { scopeFor } from "../scope.ts";
import { spendingOf } from "./budget.ts";
import type { Turn } from "../claim.ts";
import type { RunView } from "../../reply/view/view.ts";

export function runContextOf(turn: Turn, run: Run, context: Context, view: RunView): RunContext {
  const { bot, channel, journal, log } = turn;
  let requests = callsWithRequests(run).reduce(
    (most, { request }) => Math.max(most, Number(request.id.split("-")[1])),
    0,
  );
  const { meter, isPaused, readPauses } = spendingOf(turn);
  return {
    run,
    meter,
    isPaused,
    readPauses,
    fallbacks: bot.policy.fallbacks,
    loadModel: bot.loadModel,
    context: Object.assign({ [SCOPE]: scopeFor(turn, run) }, context),
    log,
    signal: turn.workSignal,
    record: turn.record,
    checkpoint: () => journal.commit(),
    onCall: (call, event) => view.onCall(call, event),
    recordCall: (detail) => recordCall(turn, detail),
    readResult: async (id) => (await bot.records.toolCall(id))?.raw,

    async frameFor(key, task, call) {
      call.delegate ??= { agent: key, steps: [] };
      const current = [
        { role: "user" as const, text: task, author: { userId: "agent", name: run.agent, isBot: true } },
      ];
      const source = {
        gather: async () => {},
        conversation: () => ({ history: [], current }),
        stored: () => undefined,
      };
      const readied = await readyAgent(turn, agentOf(turn, key), context, source);
      return { ...readied, id: call.id, steps: call.delegate.steps, onText() {}, onRestart() {} };
    },

    async openRequest(kind, listed) {
      const id = `${run.id}-${++requests}`;
      const approvers = kind === "approval" ? (listed ?? channel.approvers) : undefined;
      if (!(await canBeSettled(turn, run, { kind, approvers }))) return undefined;
      return { id, kind, approvers, status: "open", expiresAt: Date.now() + bot.requestTtlMs };
    },

    async attach(call, artifact) {
      // Named after its call, so that a read-only tool that runs again does not upload twice.
      const file = await saveAttached(turn, call.id, artifact);
      const others = call.display?.files?.filter(({ id }) => id !== file.id) ?? [];
      view.display(call, { files: [...others, file] });
    },

    attachGenerated: (file) => attachGenerated(turn, run, file),
  };
}
