import { CodeFiles } from "../../agent/code-files.ts";
import type { RunContext } from "../../agent/context.ts";
import type { Models } from "../../agent/load.ts";
import { attachGenerated, recordCall, saveAttached } from "../../agent/output/artifacts.ts";
import type { ProviderFiles } from "../../agent/output/provider-files.ts";
import { type Readying, readyAgent } from "../../agent/ready.ts";
import { agentOf } from "../../config/agents.ts";
import type { Context } from "../../config/options.ts";
import type { Settings } from "../../config/settings.ts";
import { matches } from "../../config/tool-rules.ts";
import { isOneToOne } from "../../contract/message.ts";
import { triggerOf } from "../../contract/trigger.ts";
import type { Policy } from "../../policy/index.ts";
import type { Meter } from "../../policy/meter.ts";
import type { RunView } from "../../reply/view/view.ts";
import type { Jobs } from "../../schedules/jobs.ts";
import { messageText } from "../../store/message-text.ts";
import { type Run, requestsOf } from "../../store/run.ts";
import { addedInstructions } from "../../store/setting-records.ts";
import { wellFormed } from "../../support/text.ts";
import { untilStored } from "../../support/time.ts";
import { attachmentTools } from "../../tools/attachment.ts";
import { handOff } from "../../tools/hand-off.ts";
import { memoryTools } from "../../tools/index.ts";
import { searchKnowledge } from "../../tools/knowledge/tool.ts";
import type { Mcp } from "../../tools/mcp/contract.ts";
import { scheduleTool } from "../../tools/schedule.ts";
import { scopeOf } from "../../tools/scope.ts";
import type { Capacity } from "../capacity.ts";
import { requesterMessage, type Turn } from "../claim.ts";
import { agentsHere } from "../decide/addressing.ts";
import { canBeSettled } from "../decide/requests.ts";
import type { Budget } from "./budget.ts";
import { type ContextParts, isUnasked, ownSchedules } from "./context.ts";
import { filesOf } from "./files.ts";
import { archiveOf } from "./thread.ts";

export type AgentParts = ContextParts & {
  settings: Settings;
  models: Models;
  policy: Policy;
  capacity: Capacity;
  mcp: Mcp | undefined;
  jobs: Jobs;
  providerFiles: ProviderFiles;
  /** The keys of the agents whose idle rules the log has named. */
  warned: Set<string>;
};

function toolsOf(
  parts: AgentParts,
  turn: Turn,
  run: Run,
  meter: Meter,
  documents: Set<string>,
): ReturnType<Readying["tools"]> {
  const { settings, running, facts, policy } = parts;
  const { platform, claim, question, delivery, log } = turn;
  const { handOff: ping, adapter } = platform;
  const notify = async (reason: string) => {
    if (!delivery.isFinal("hand-off")) delivery.set("hand-off", { text: wellFormed(reason), plain: true, ping }, true);
    await delivery.settled();
    if (!question.isDM) turn.journal.changeConversation({ isHandedOff: true });
  };
  const scope = scopeOf({
    ...{ db: running.stores.db, facts, maxSearches: settings.maxSearches, ttlMs: settings.history.ttlMs },
    ...{ platform, access: policy.access(platform), conversation: claim.conversation, run, log },
    question: requesterMessage(turn),
  });
  const maySchedule = settings.schedules.hasTool && !run.requester.isBot && !isUnasked(turn);
  return {
    // Nobody else would see a private exchange's ping.
    own: ping && !question.place.isPrivate ? { hand_off: handOff(notify) } : {},
    builtIn: {
      ...(settings.hasMemoryTools && memoryTools(scope)),
      ...(documents.size > 0 && { search_knowledge: searchKnowledge(settings, documents) }),
      ...(maySchedule && { schedule: scheduleTool(ownSchedules(parts, turn)) }),
      ...attachmentTools(filesOf(parts, turn, meter), claim.history, (key) => messageText(running.stores.db, key)),
      ...adapter.actions?.tools?.(question),
    },
  };
}

/** What readying an agent needs from its turn. */
export function readyingOf(parts: AgentParts, turn: Turn, run: Run, context: Context, meter: Meter): Readying {
  const { settings, models, mcp, warned } = parts;
  const agents = agentsHere(parts.agents, turn.claim);
  const { platform, claim, question, people, host, log, workSignal: signal } = turn;
  const { channelId } = claim.conversation;
  const person = `${platform.name}/${context.requester.userId}`;
  return {
    ...{ settings, agents, context, warned, signal, log, loadModel: models.load, named: people.named },
    place: { platform: platform.label, channelId, isDM: isOneToOne(question) },
    added: addedInstructions(claim.settings),
    channelIds: [channelId, question.channelId],
    isAmong: (ids) => people.isAmong(context.requester, ids),
    tools: (documents) => toolsOf(parts, turn, run, meter, documents),
    mcpTools: (names) => mcp?.tools({ names, context, person, waitUntil: (work) => host.waitUntil(work) }),
  };
}

/** What the agent's loop needs from its turn. */
export function runContextOf(
  parts: AgentParts,
  turn: Turn,
  run: Run,
  readying: Readying,
  view: RunView,
  budget: Budget,
): Omit<RunContext, "corrections"> {
  const { platform, journal, timeline } = turn;
  const { context, signal, log, loadModel } = readying;
  const { meter, isPaused, readPauses } = budget;
  const archive = archiveOf(parts, turn);
  const files = filesOf(parts, turn);
  let lastTaken: Promise<unknown> = Promise.resolve();
  let requests = requestsOf(run).reduce((most, { request }) => Math.max(most, Number(request.id.split("-")[1])), 0);
  return {
    ...{ run, context, signal, log, loadModel, meter, isPaused, readPauses },
    queue: {
      ...parts.capacity.queueFor(turn.claim, turn.seat),
      patienceMs: parts.settings.maxWaitMs,
      hasWaited: () => Boolean(journal.state.waiting),
    },
    // One at a time, so that a step of many calls has a single place in the queue.
    roomForCall() {
      const taking = lastTaken.then(() => parts.capacity.toolCalls.take(turn.seat, { waitMs: Infinity, signal }));
      lastTaken = taking.catch(() => {});
      return taking;
    },
    record: timeline.record,
    checkpoint: () => journal.commit(),
    onCall: (call, event) => view.onCall(call, event),
    recordCall: (detail) => recordCall(archive, detail),
    readResult: async (id) => (await parts.records.toolCall(id))?.raw,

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
      const readied = await readyAgent(readying, agentOf(parts.agents, key), source);
      return { ...readied, id: call.id, steps: call.delegate.steps, onText() {}, onRestart() {} };
    },

    async openRequest(kind, listed) {
      const id = `${run.id}-${++requests}`;
      const approvers = kind === "approval" ? (listed ?? platform.approvers) : undefined;
      if (!(await canBeSettled(turn, run, { kind, approvers }))) return undefined;
      return { id, kind, approvers, status: "open", expiresAt: Date.now() + parts.settings.requestTtlMs };
    },

    distrusts(toolName) {
      const trigger = triggerOf(run.requester);
      return (
        Boolean(trigger) && !parts.settings.triggers.get(trigger ?? "")?.tools?.some((each) => matches(each, toolName))
      );
    },

    jobs: {
      async open(token, expiresAt) {
        const url = parts.jobs.addressOf(token);
        if (!url) {
          log.error("A tool asked for a job, whose address needs PUBLIC_URL");
          throw new Error("The bot's operator must set PUBLIC_URL before this tool can work. Nothing was started.");
        }
        const id = `${run.id}-${++requests}`;
        const job = {
          conversationId: turn.claim.conversation.id,
          runId: run.id,
          requestId: id,
          expiresAt: new Date(expiresAt),
        };
        await untilStored("A job was not stored", () => parts.jobs.store.open(token, job), signal, log);
        return { id, url };
      },
      close: (token) => untilStored("A job was not closed", () => parts.jobs.store.close(token), signal, log),
    },

    async attach(call, artifact) {
      // Named after its call, so that a read-only tool that runs again does not upload twice.
      const file = await saveAttached(archive, call.id, artifact);
      const others = call.display?.files?.filter(({ id }) => id !== file.id) ?? [];
      view.display(call, { files: [...others, file] });
    },

    attachGenerated: (file) => attachGenerated(archive, run, file),
    codeFiles: files.list().length
      ? new CodeFiles({
          files,
          providerFiles: parts.providerFiles,
          signal,
          log,
          waitUntil: (work) => turn.host.waitUntil(work),
        })
      : undefined,
  };
}
