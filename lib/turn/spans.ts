import { type Attributes, context, type Span, SpanKind, SpanStatusCode, trace } from "@opentelemetry/api";
import type { Claim } from "../store/records.ts";
import type { StoryEvent } from "../store/timeline.ts";

/** The GenAI conventions' names for the providers whose own differ. */
const PROVIDERS: Record<string, string> = { google: "gcp.gemini", mistral: "mistral_ai", xai: "x_ai" };

const tracer = () => trace.getTracer("threadline");

function describe({ kind, name }: StoryEvent): [name: string, kind: SpanKind, attributes: Attributes] {
  if (kind === "delivery") return [`deliver ${name}`, SpanKind.CLIENT, { "threadline.delivery.call": name }];
  if (kind === "tool") {
    const attributes = { "gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": name };
    return [`execute_tool ${name}`, SpanKind.INTERNAL, attributes];
  }
  const [, provider = "unknown", model = name] = /^([^./]+)[^/]*\/(.+)$/.exec(name) ?? [];
  const attributes = {
    "gen_ai.operation.name": "chat",
    "gen_ai.provider.name": PROVIDERS[provider] ?? provider,
    "gen_ai.request.model": model,
  };
  return [`chat ${model}`, SpanKind.CLIENT, attributes];
}

/** No exception is recorded, as that would carry its message. */
function close(span: Span, attributes: Attributes, error: string | undefined): void {
  span.setAttributes({ ...attributes, "error.type": error });
  if (error) span.setStatus({ code: SpanStatusCode.ERROR });
  span.end();
}

/** The spans of one attempt at a turn. Nothing, unless an SDK is registered and samples it. */
export function startSpans({ turn, conversation }: Claim, attempt: number) {
  const own = tracer().startSpan("turn");
  if (!own.isRecording()) return undefined;
  own.setAttributes({
    "gen_ai.conversation.id": conversation.id,
    "threadline.adapter": conversation.adapter,
    "threadline.reference": turn.reference,
    "threadline.attempt": attempt,
  });
  const inside = trace.setSpan(context.active(), own);
  return {
    within: <T>(work: () => T): T => context.with(inside, work),

    /** Returns what ends the step's span, once the event has its end. */
    step(event: StoryEvent): () => void {
      const [name, kind, attributes] = describe(event);
      const span = tracer().startSpan(name, { kind, attributes }, inside);
      return () => {
        const usage = {
          "gen_ai.usage.input_tokens": event.inputTokens,
          "gen_ai.usage.output_tokens": event.outputTokens,
          "gen_ai.usage.cache_read.input_tokens": event.cachedTokens,
          "threadline.cost_usd": event.costUsd,
        };
        close(span, usage, event.error);
      };
    },

    end: (status: string, error?: string) => close(own, { "threadline.status": status }, error),
  };
}
