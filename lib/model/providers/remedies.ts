import type { LanguageModelV4CallOptions as Call, LanguageModelV4Prompt as Prompt } from "@ai-sdk/provider";
import { ModelError } from "../error.ts";
import {
  alternating,
  toolFilesAsUser,
  withoutReasoning,
  withoutSystemRole,
  withoutToolFiles,
  withReasoning,
} from "./messages.ts";

const MAX_TRIES = 8;

/** A change to a request that some servers need. Nothing but a server's refusal tells which ones. */
interface Remedy {
  change(prompt: Prompt): Prompt;
  /** The words in which servers ask for it. */
  complaint: RegExp;
  /** It is also tried when a refusal names no cause that is known. */
  isGuess?: boolean;
}

/** It is never kept for later calls, as one bad image says nothing about the next. */
const NO_TOOL_FILES: Remedy = { change: withoutToolFiles, complaint: /image|vision|multi.?modal/i, isGuess: true };
const ALTERNATE: Remedy = {
  change: alternating,
  complaint: /alternat|consecutive|successive|in a row|after role|system message must/i,
  isGuess: true,
};
const NO_SYSTEM: Remedy = { change: withoutSystemRole, complaint: /system (role|messages?) (is |are )?not supported/i };
const ALL_REASONING: Remedy = {
  change: withReasoning,
  complaint: /missing\W+reasoning_content|reasoning_content.{0,40}(missing|required|must be passed)/i,
};
const NO_REASONING: Remedy = { change: withoutReasoning, complaint: /reasoning_content/i, isGuess: true };

/** In the order in which they are tried, the most harmless first. */
const REMEDIES = [ALTERNATE, NO_SYSTEM, ALL_REASONING, NO_REASONING, NO_TOOL_FILES];
const OPPOSITES = new Map([
  [ALL_REASONING, NO_REASONING],
  [NO_REASONING, ALL_REASONING],
]);
/** Causes that no guess would mend. */
const OTHER_CAUSE = /too (long|large|many)|context.(length|window|size)|maximum|\bimage/i;

/** How OpenAI, Anthropic and Google point at a tool whose schema they refuse. */
const BAD_SCHEMA =
  /Invalid schema for function '(?<name>[^']+)'|\btools[.[](?<place>\d+)\]?\.(?:custom\.|function\.)?(?:input_schema|parameters)|function_declarations\[(?<functionPlace>\d+)\]/;

type Tool = NonNullable<Call["tools"]>[number];

function toolRefusedBy({ message, refusedPrompt }: ModelError, { tools = [] }: Call): Tool | undefined {
  const { name, place, functionPlace } = (refusedPrompt && BAD_SCHEMA.exec(message)?.groups) || {};
  const functions = tools.filter(({ type }) => type === "function");
  const tool = tools[Number(place)] ?? functions[Number(functionPlace)] ?? tools.find((each) => each.name === name);
  return tool?.type === "function" ? tool : undefined;
}

/** What a server is known to need. */
interface Needs {
  remedies: Set<Remedy>;
  /** By name, with the definition that was refused, so that a mended tool is offered again. */
  refusedTools: Map<string, string>;
}

function adapted(call: Call, { remedies, refusedTools }: Needs, isChat: boolean): Call {
  const apply = (prompt: Prompt, remedy: Remedy) => (remedies.has(remedy) ? remedy.change(prompt) : prompt);
  const content = [NO_TOOL_FILES, NO_REASONING, ALL_REASONING].reduce(apply, call.prompt);
  const prompt = [NO_SYSTEM, ALTERNATE].reduce(apply, isChat ? toolFilesAsUser(content) : content);
  if (!refusedTools.size) return { ...call, prompt };
  const isRefused = (tool: Tool) => refusedTools.has(tool.name) && refusedTools.get(tool.name) === JSON.stringify(tool);
  return { ...call, prompt, tools: call.tools?.filter((tool) => !isRefused(tool)) };
}

function withRemedy(needs: Needs, remedy: Remedy): Needs {
  const kept = [...needs.remedies].filter((each) => each !== OPPOSITES.get(remedy));
  return { ...needs, remedies: new Set([...kept, remedy]) };
}

function wouldChange(remedy: Remedy, { remedies }: Needs, call: Call, sent: Call): boolean {
  if (remedy === ALTERNATE) return alternating(sent.prompt) !== sent.prompt;
  const opposite = OPPOSITES.get(remedy);
  return [remedy, ...(opposite && remedies.has(opposite) ? [opposite] : [])].some(
    ({ change }) => change(call.prompt) !== call.prompt,
  );
}

/**
 * Sends a model's calls in a form that its server takes. A refused call is changed and sent again, and a change that
 * helped is made from the start in later calls. `isChat`: the server may be any that speaks Chat Completions.
 */
export function createNegotiator(isChat: boolean, onLeftOut?: (tool: string) => void) {
  let known: Needs = { remedies: new Set(), refusedTools: new Map() };

  function learn({ remedies, refusedTools }: Needs, unproven: Remedy[]): void {
    for (const name of refusedTools.keys())
      if (refusedTools.get(name) !== known.refusedTools.get(name)) onLeftOut?.(name);
    known = {
      refusedTools,
      remedies: new Set([...remedies].filter((each) => ![NO_TOOL_FILES, ...unproven].includes(each))),
    };
  }

  return async <T>(call: Call, send: (call: Call) => PromiseLike<T>): Promise<T> => {
    const first = known;
    const tried = new Set(first.remedies);
    const guesses: Remedy[] = [];
    let needs = first;
    let last: Remedy | undefined;
    for (let tries = 1; ; tries++) {
      const sent = adapted(call, needs, isChat);
      try {
        const result = await send(sent);
        // A guess that was followed by another refusal has not been shown to help.
        if (needs !== first)
          learn(
            needs,
            guesses.filter((each) => each !== last),
          );
        return result;
      } catch (cause) {
        const error = new ModelError(cause);
        if (tries === MAX_TRIES || error.isAboutAccount || call.abortSignal?.aborted) throw cause;
        const tool = toolRefusedBy(error, sent);
        if (tool) {
          last = undefined;
          needs = { ...needs, refusedTools: new Map(needs.refusedTools).set(tool.name, JSON.stringify(tool)) };
          continue;
        }
        const changes = (remedy: Remedy) => wouldChange(remedy, needs, call, sent);
        const untried = REMEDIES.filter((remedy) => !tried.has(remedy));
        const asked = untried.find((remedy) => remedy.complaint.test(error.message) && changes(remedy));
        const mayGuess = isChat && error.refusedPrompt && error.statusCode !== 413 && !OTHER_CAUSE.test(error.message);
        last = asked ?? untried.find((remedy) => mayGuess && remedy.isGuess && changes(remedy));
        if (!last) throw cause;
        if (!asked) guesses.push(last);
        tried.add(last);
        needs = withRemedy(needs, last);
      }
    }
  };
}
