import { z } from "zod";
import type { Drafter } from "./drafter.ts";

/** Not `z.record`, which would copy every delta. */
const Fields = z.custom<Record<string, unknown>>(
  (value) => typeof value === "object" && value !== null && !Array.isArray(value),
);
const Block = z.looseObject({ type: z.string() });
type Block = z.infer<typeof Block>;

/** What is read of an event. Events and deltas of other types may appear, and are passed over. */
const Event = z.object({
  type: z.string(),
  index: z.int().default(0),
  message: z.object({ usage: Fields.nullish() }).optional(),
  content_block: Block.optional(),
  delta: Fields.default({}),
  usage: Fields.nullish(),
});

/** The field of a block that each kind of delta extends. */
const EXTENDED = new Map<unknown, string>([
  ["text_delta", "text"],
  ["thinking_delta", "thinking"],
  ["signature_delta", "signature"],
]);

const stringIn = (value: unknown) => (typeof value === "string" ? value : "");

/** What a client is shown of a block that arrived whole. */
export const draftOf = (block: { type: string; text?: unknown; input?: unknown }) =>
  block.type === "tool_use" ? JSON.stringify(block.input ?? {}) : stringIn(block.text);

/**
 * Puts a streamed reply together, as the provider would have sent it whole. The SDK's own helper
 * cannot take a plain reply in place of a stream, and it mends cut-off arguments into valid ones.
 */
export async function assemble(stream: AsyncIterable<unknown>, drafter: Drafter) {
  const blocks = new Map<number, { block: Block; json: string }>();
  let opening: Record<string, unknown> | null | undefined;
  let usage: Record<string, unknown> | undefined;
  let ending: Record<string, unknown> = {};

  const events = stream[Symbol.asyncIterator]();
  for (let next = await events.next(); !next.done; next = await events.next()) {
    const event = Event.safeParse(next.value).data;
    if (!event) throw new Error("the stream held something that is not an event");
    const { type, index, delta, content_block: started } = event;
    const open = blocks.get(index);

    if (type === "message_start") opening = event.message?.usage;
    else if (type === "content_block_start" && started) {
      blocks.set(index, { block: started, json: "" });
      drafter.add(index, started, stringIn(started.text));
    } else if (type === "content_block_delta" && open) {
      const field = EXTENDED.get(delta.type);
      const added = stringIn(field ? delta[field] : delta.partial_json);
      if (field) open.block[field] = stringIn(open.block[field]) + added;
      else open.json += added;
      if (!field || field === "text") drafter.add(index, open.block, added);
    } else if (type === "content_block_stop" && open?.block.type === "tool_use" && !open.json) {
      drafter.add(index, open.block, draftOf(open.block));
    } else if (type === "message_delta") {
      ending = { ...ending, ...delta };
      // The opening's count of output is a placeholder, so without a later one the cost is unknown.
      const counts = Object.entries(event.usage ?? {}).filter(([, count]) => count !== null);
      if (typeof event.usage?.output_tokens === "number")
        usage = { ...opening, ...usage, ...Object.fromEntries(counts) };
    } else if (type === "message_stop") {
      // Reading on to the end frees the connection for the next call, and nothing waits for that.
      events.next().catch(() => {});
      const content = Array.from(blocks.values(), ({ block, json }) =>
        block.type === "tool_use" ? { ...block, input: inputOf(json, block.input) } : block,
      );
      return {
        ...ending,
        content,
        usage: typeof usage?.input_tokens === "number" ? usage : undefined,
      };
    }
  }
  throw new Error("the stream ended early");
}

/** Arguments that are cut off or malformed become none, which the tool's schema then reports. */
function inputOf(json: string, whole: unknown): unknown {
  try {
    return Fields.parse(json ? JSON.parse(json) : whole);
  } catch {
    return {};
  }
}
