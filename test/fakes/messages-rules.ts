// What the Claude Messages API rejects. Each rule returns the message of its 400, or nothing.
import { createHash } from "node:crypto";

const current = { context: 1_000_000, output: 128_000, cacheMinimum: 512 };

/** Dollars per million tokens: input, output, cache write, cache read. Kept apart from the product's table. */
export const MODELS = {
  "claude-opus-5-6": { ...current, rates: [4, 20, 5, 0.2] },
  "claude-sonnet-5-6": { ...current, rates: [2, 10, 2.5, 0.1] },
  "claude-sonnet-5-5": { ...current, rates: [2, 10, 2.5, 0.1], thinkingOff: "between_tools" },
  "claude-haiku-5-5": {
    ...current,
    rates: [0.1, 0.5, 0.125, 0.01],
    thinkingOff: "disabled",
    forcedTools: true,
  },
  "claude-haiku-4-5": {
    context: 200_000,
    output: 64_000,
    cacheMinimum: 4_096,
    rates: [1, 5, 1.25, 0.1],
    thinkingOff: "disabled",
    forcedTools: true,
    legacy: true,
  },
};

const FIELDS = new Set(
  "model max_tokens messages system tools tool_choice thinking output_config cache_control stream stop_sequences metadata service_tier inference_geo".split(
    " ",
  ),
);
const BANNED_KEYWORDS =
  "oneOf not $ref minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minLength maxLength maxItems".split(
    " ",
  );

export const blocksOf = ({ content }) =>
  typeof content === "string" ? [{ type: "text", text: content }] : content;

const CACHE_MARK = /,"cache_control":\{[^}]*\}|(?<=\{)"cache_control":\{[^}]*\},/g;

const prefixes = new WeakMap();

/** The size and a hash of everything that precedes message `count`, as the API counts it. */
export function prefixOf(request, count) {
  if (!prefixes.has(request)) {
    const hash = createHash("sha256");
    let bytes = -1;
    // Each extends the one before, so a long conversation is read only once.
    const next = (part) => {
      const json = JSON.stringify(part).replace(CACHE_MARK, "");
      bytes += 1 + Buffer.byteLength(json);
      return { bytes, signature: hash.update(json).copy().digest("base64") };
    };
    prefixes.set(request, [[request.tools, request.system], ...request.messages].map(next));
  }
  return prefixes.get(request)[Math.min(count, request.messages.length)];
}

export const signatureOf = (request, count) => prefixOf(request, count).signature;

function schemaProblem(schema) {
  if (typeof schema !== "object" || schema === null) return undefined;
  const banned = BANNED_KEYWORDS.find((keyword) => keyword in schema);
  if (banned) return `schema keyword ${banned} is not supported`;
  if (schema.minItems > 1) return "minItems above 1 is not supported";
  if (schema.type === "object" && schema.additionalProperties !== false)
    return "objects need additionalProperties: false";
  const inner = [...Object.values(schema.properties ?? {}), schema.items, ...(schema.anyOf ?? [])];
  return inner.map(schemaProblem).find(Boolean);
}

function turnProblem(request, message, index) {
  const blocks = blocksOf(message);
  const ids = (turn, type, field) =>
    (turn ? blocksOf(turn) : []).filter((b) => b.type === type).map((b) => b[field]);
  if (blocks.length === 0) return "content must not be empty";
  if (blocks.some((b) => b.type === "text" && !b.text.trim()))
    return "text blocks must not be empty";
  if (message.role === "assistant") {
    if (blocks.some((b) => b.type === "document"))
      return "document blocks are not allowed in assistant turns";
    if (blocks.some((b) => b.type === "thinking" && b.signature !== signatureOf(request, index))) {
      return "thinking signature does not match the conversation before it";
    }
    const answered = ids(request.messages[index + 1], "tool_result", "tool_use_id");
    const open = ids(message, "tool_use", "id").find((id) => !answered.includes(id));
    return open && `tool_use ${open} has no tool_result in the next message`;
  }
  if (blocks.some((b) => b.type === "text" && b.citations))
    return "citations are not allowed on user text";
  const called = ids(request.messages[index - 1], "tool_use", "id");
  const results = ids(message, "tool_result", "tool_use_id");
  if (results.some((id) => !called.includes(id)))
    return "tool_result has no tool_use in the message before";
  if (blocks.slice(0, results.length).some((b) => b.type !== "tool_result"))
    return "tool_result blocks must come first";
  return undefined;
}

export function problemWith(request, raw) {
  const model = MODELS[request.model];
  const { thinking, tool_choice: choice, output_config: output, messages, tools = [] } = request;
  const unknown = Object.keys(request).find((field) => !FIELDS.has(field));
  if (unknown) return `${unknown}: extra inputs are not permitted`;
  if (/(?<!\\)\\ud[89a-f]/i.test(raw)) return "the request body has a lone surrogate";
  if (!(
    Number.isInteger(request.max_tokens) &&
    request.max_tokens >= 1 &&
    request.max_tokens <= model.output
  )) {
    return "max_tokens is missing or out of range";
  }
  if (!messages?.length || messages[0].role !== "user")
    return "messages must start with a user turn";
  if (messages.at(-1).role === "assistant" && !model.legacy)
    return "this model does not support prefill";
  if (thinking?.type === "enabled" && !(model.legacy && thinking.budget_tokens >= 1_024))
    return "budget_tokens is not supported";
  if (
    ["disabled", "between_tools"].includes(thinking?.type) &&
    thinking.type !== model.thinkingOff
  ) {
    return `thinking.type ${thinking.type} is not supported`;
  }
  if (["any", "tool"].includes(choice?.type) && !model.forcedTools)
    return "forced tool_choice is not supported";
  if (
    output?.effort &&
    (model.legacy || !["low", "medium", "high", "xhigh", "max"].includes(output.effort))
  ) {
    return "this effort is not supported";
  }
  if (output?.format && raw.includes('"citations":{"enabled":true}'))
    return "citations cannot go with output_config.format";
  if ((raw.match(/(?<!\\)"cache_control":/g)?.length ?? 0) > 4)
    return "at most four cache breakpoints are allowed";
  if (
    tools.some(
      ({ name, input_schema }) => !/^[\w-]{1,64}$/.test(name) || input_schema?.type !== "object",
    )
  ) {
    return "a tool needs a valid name and an object schema";
  }
  const strict = tools.filter((tool) => tool.strict).map((tool) => tool.input_schema);
  if (strict.length > 20) return "at most 20 strict tools are allowed";
  return [
    ...[...strict, output?.format?.schema].map(schemaProblem),
    ...messages.map((message, index) => turnProblem(request, message, index)),
  ].find(Boolean);
}
