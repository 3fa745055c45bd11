import type Anthropic from "@anthropic-ai/sdk";
import { z } from "zod";
import type { Usage } from "#contracts";
import { messageOf, whenAborted } from "#runtime";
import { claudeFailure } from "./claude-failure.ts";
import type { Drafter } from "./drafter.ts";
import { Failure, parseFailure } from "./failure.ts";
import { assemble, draftOf } from "./stream.ts";

const Count = z.int().nonnegative();
const Typed = z.object({ type: z.string() });

/** What Cotejo relies on in a reply. Any server may stand behind the base URL. */
const Envelope = z.object({
  content: z.array(z.custom<Anthropic.ContentBlock>((block) => Typed.safeParse(block).success)),
  stop_reason: z.string().nullish(),
  stop_details: z.object({ category: z.string().nullish() }).nullish().catch(null),
  usage: z
    .object({
      input_tokens: Count,
      output_tokens: Count,
      cache_creation_input_tokens: Count.nullish(),
      cache_read_input_tokens: Count.nullish(),
      inference_geo: z.string().nullish().catch(null),
    })
    .optional(),
});

/** After any other stop, the reply is not acted on. */
const KEPT = new Set<unknown>(["end_turn", "tool_use", "stop_sequence", "pause_turn"]);

interface Terms {
  readonly signal: AbortSignal;
  readonly timeoutMs: number;
  /** The longest pause within a stream. A server that does not stream is silent until the end. */
  readonly idleMs: number;
  readonly drafter: Drafter | undefined;
  readonly stream: boolean;
}

type Request = Anthropic.MessageCreateParamsNonStreaming;

/** One HTTP attempt. Throws a `Failure` unless a whole reply arrives. */
export async function exchange(client: Anthropic, request: Request, terms: Terms) {
  const { drafter, timeoutMs } = terms;
  // The SDK's timeout ends with the headers, and a body can stall too.
  const attempt = new AbortController();
  const { signal } = attempt;
  const abort = () => attempt.abort(terms.signal.reason);
  const deadline = setTimeout(abort, timeoutMs);
  const unlink = whenAborted(terms.signal, abort);
  try {
    const reply = await receive(client, request, { ...terms, signal }).catch((error: unknown) => {
      if (error instanceof Failure) throw error;
      const late = new Error(`it took over ${Math.round(timeoutMs / 1_000)} seconds`);
      throw claudeFailure(signal.aborted && !terms.signal.aborted ? late : error, terms.stream);
    });
    if (KEPT.has(reply.stopReason)) drafter?.flush();
    else drafter?.discard(`The model stopped early (${reply.stopReason}).`);
    return reply;
  } catch (error) {
    drafter?.discard(terms.signal.aborted ? "The call was stopped." : messageOf(error));
    throw error;
  } finally {
    clearTimeout(deadline);
    unlink();
  }
}

async function receive(
  { messages }: Anthropic,
  request: Request,
  { signal, timeoutMs, idleMs, drafter, stream }: Terms,
) {
  const options = { signal, timeout: timeoutMs, streamIdleTimeout: idleMs };
  // Not `messages.parse()`, which loses the usage when the output is invalid.
  if (!drafter || !stream) return readWhole(await messages.create(request, options), drafter);
  const { data, response } = await messages
    .create({ ...request, stream: true }, options)
    .withResponse();
  if (!/[/+]json/i.test(response.headers.get("content-type") ?? "")) {
    return assemble(data, drafter).then(read, (error: unknown) => {
      data.controller.abort();
      throw error;
    });
  }
  // Simple servers and proxies ignore `stream`.
  return readWhole(await response.json(), drafter);
}

function readWhole(message: unknown, drafter: Drafter | undefined) {
  const reply = read(message);
  reply.content.forEach((block, index) => drafter?.add(index, block, draftOf(block)));
  return reply;
}

function read(message: unknown) {
  const envelope = Envelope.safeParse(message).data;
  if (!envelope) throw parseFailure("The provider's reply is not a Messages API reply.");
  const {
    content,
    stop_reason: stopReason = null,
    stop_details: details,
    usage: counted,
  } = envelope;
  const usage: Usage | undefined = counted && {
    input: counted.input_tokens,
    cacheWrite: counted.cache_creation_input_tokens ?? 0,
    cacheRead: counted.cache_read_input_tokens ?? 0,
    output: counted.output_tokens,
    ...(counted.inference_geo && { region: counted.inference_geo }),
  };
  return { content, stopReason, refusalCategory: details?.category ?? undefined, usage };
}
