// A strict fake of the Claude Messages API, for the real SDK to talk to. It keeps its own bill.
import { once } from "node:events";
import { createServer } from "node:http";
import { finished } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { MODELS, prefixOf, problemWith, signatureOf } from "./messages-rules.ts";

export const API_KEY = "sk-test-0123456789";

const ERROR_TYPES = {
  400: "invalid_request_error",
  401: "authentication_error",
  404: "not_found_error",
  429: "rate_limit_error",
  529: "overloaded_error",
};

/**
 * `script(request, call)` returns, or resolves to, one of:
 * - `{ content, thinking?, stopReason?, fillOutput?, delayMs?, paceMs?, cut?, whole? }`: a reply. `fillOutput`
 *   bills all of `max_tokens`, `paceMs` parts the events of a stream, `cut` ("reset", "close", "error"
 *   or "stall") breaks off halfway, after billing, and `whole` ignores a request to stream.
 * - `{ status, message?, errorCode?, headers? }`: an error, which bills nothing.
 *
 * `contextTokens` gives every model that window, for the prompt and `max_tokens` together. A request
 * over it gets Claude's 400, and its call is marked `overflowed`. With `workspace`, which is
 * `{ id, region }`, a request must name that id, and runs in that region unless it names another.
 */
export async function startMessagesApi(
  script,
  { bytesPerToken = 4, contextTokens, workspace } = {},
) {
  const calls = [];
  const cached = new Set();
  const tokensIn = (text) => Math.ceil(Buffer.byteLength(text) / bytesPerToken);

  const promptTokens = (request, count = Infinity) =>
    Math.ceil(prefixOf(request, count).bytes / bytesPerToken) + (request.tools ? 346 : 8);

  function inputUsage(request) {
    const total = promptTokens(request);
    const sizeAt = (count) => promptTokens(request, count);
    // A breakpoint is the number of messages before it: none for the one on the system prompt.
    const breakpoints = [
      ...(request.system?.at?.(-1)?.cache_control ? [0] : []),
      ...(request.cache_control ? [request.messages.length] : []),
    ].filter((count) => sizeAt(count) >= MODELS[request.model].cacheMinimum);
    if (breakpoints.length === 0) {
      return {
        input_tokens: total,
        cache_creation_input_tokens: null,
        cache_read_input_tokens: null,
      };
    }
    const keyAt = (count) => request.model + signatureOf(request, count);
    const last = breakpoints.at(-1);
    let hit = last;
    while (hit >= 0 && !cached.has(keyAt(hit))) hit--;
    for (const count of breakpoints) cached.add(keyAt(count));
    const read = hit < 0 ? 0 : sizeAt(hit);
    return {
      input_tokens: total - sizeAt(last),
      cache_creation_input_tokens: sizeAt(last) - read,
      cache_read_input_tokens: read,
    };
  }

  function messageFor(request, reply, call) {
    const model = MODELS[request.model];
    const thought = {
      type: "thinking",
      thinking: reply.thinking ?? "",
      signature: signatureOf(request, Infinity),
    };
    const content = [...(model.legacy ? [] : [thought]), ...reply.content].map((block, index) =>
      block.type === "tool_use"
        ? { id: `toolu_${call.number}_${index}`, caller: { type: "direct" }, ...block }
        : block,
    );
    const wanted = tokensIn(JSON.stringify(reply.content));
    const output_tokens = reply.fillOutput
      ? request.max_tokens
      : Math.min(wanted, request.max_tokens);
    const inference_geo = request.inference_geo ?? workspace?.region ?? "global";
    const usage = { ...inputUsage(request), output_tokens, inference_geo };
    const counts = [
      usage.input_tokens,
      output_tokens,
      usage.cache_creation_input_tokens,
      usage.cache_read_input_tokens,
    ];
    call.microUsd = counts.reduce(
      (sum, count, index) => sum + (count ?? 0) * model.rates[index],
      0,
    );
    if (inference_geo === "us") call.microUsd *= 1.1;
    call.usage = usage;
    const natural = content.some(({ type }) => type === "tool_use") ? "tool_use" : "end_turn";
    const stop_reason = wanted > request.max_tokens ? "max_tokens" : (reply.stopReason ?? natural);
    const stop_details =
      stop_reason === "refusal" ? { type: "refusal", category: "bio", explanation: null } : null;
    const id = `msg_${call.number}`;
    return {
      id,
      type: "message",
      role: "assistant",
      model: request.model,
      content,
      stop_reason,
      stop_details,
      stop_sequence: null,
      usage,
    };
  }

  function refusalOf({ method, url, headers }, request, raw) {
    if (method !== "POST" || url !== "/v1/messages") return { status: 404 };
    if (headers.authorization?.split("~")[0] !== `Bearer ${API_KEY}`)
      return { status: 401, message: "invalid API key" };
    if (!headers["anthropic-version"])
      return { status: 400, message: "anthropic-version is required" };
    if (headers["anthropic-workspace-id"] !== workspace?.id)
      return { status: 400, message: "anthropic-workspace-id is missing or wrong" };
    if (!Object.hasOwn(MODELS, request.model))
      return { status: 404, message: `model: ${request.model}` };
    const problem = problemWith(request, raw);
    if (problem) return { status: 400, message: problem, malformed: true };
    const [size, window] = [promptTokens(request), contextTokens ?? MODELS[request.model].context];
    if (size + (contextTokens ? request.max_tokens : 0) <= window) return undefined;
    const message =
      size > window
        ? `prompt is too long: ${size} tokens > ${window} maximum`
        : `input length and \`max_tokens\` exceed context limit: ${size} + ${request.max_tokens} > ${window}`;
    return { status: 400, message, overflowed: true };
  }

  async function answer(incoming, response) {
    let raw = "";
    await finished(incoming.setEncoding("utf8").on("data", (text) => (raw += text)));
    const request = JSON.parse(raw || "{}");
    const call = {
      number: calls.length + 1,
      request,
      bytes: raw.length,
      // A key may end in `~NAME`, to tell its user apart.
      caller: incoming.headers.authorization?.split("~")[1],
      at: Date.now(),
      microUsd: 0,
      status: 200,
      abandoned: false,
    };
    calls.push(call);
    response.on("close", () =>
      Object.assign(call, { abandoned: !response.writableFinished, endedAt: Date.now() }),
    );
    const reply = refusalOf(incoming, request, raw) ?? (await script(request, call));
    if (reply.status) {
      Object.assign(call, {
        status: reply.status,
        malformed: reply.malformed && reply.message,
        overflowed: reply.overflowed,
      });
      const details = reply.errorCode && { error_code: reply.errorCode };
      const error = {
        type: ERROR_TYPES[reply.status] ?? "api_error",
        message: reply.message ?? "scripted",
        details,
      };
      response.writeHead(reply.status, { "content-type": "application/json", ...reply.headers });
      return response.end(JSON.stringify({ type: "error", error }));
    }
    // Billed on arrival: a caller that hangs up still pays.
    const message = messageFor(request, reply, call);
    if (reply.delayMs) await sleep(reply.delayMs, undefined, { ref: false });
    const stream = request.stream && !reply.whole;
    const body = stream ? eventsOf(message) : JSON.stringify(message).split(/(?<=,)/);
    response.writeHead(200, {
      "content-type": stream ? "text/event-stream" : "application/json",
    });
    if (reply.paceMs) {
      for (const event of body) {
        response.write(event);
        await sleep(reply.paceMs, undefined, { ref: false });
      }
      return response.end();
    }
    if (!reply.cut) return response.end(body.join(""));
    const half = body.slice(0, Math.ceil(body.length / 2)).join("");
    if (reply.cut === "stall") return response.write(half);
    if (reply.cut === "reset") return response.write(half, () => response.destroy());
    const error = { type: "error", error: { type: "overloaded_error", message: "Overloaded" } };
    return response.end(half + (reply.cut === "error" && stream ? sse(error) : ""));
  }

  const server = createServer((incoming, response) => {
    answer(incoming, response).catch((error) => {
      if (!incoming.complete) return response.destroy();
      throw error;
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    calls,
    billedUsd: () => calls.reduce((sum, { microUsd }) => sum + microUsd, 0) / 1e6,
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}

const sse = (event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`;

function eventsOf({ content, stop_reason, stop_details, usage, ...message }) {
  const opening = {
    ...message,
    content: [],
    stop_reason: null,
    usage: { ...usage, output_tokens: 1 },
  };
  const pieces = (text) => text.match(/.{1,16}/gsu) ?? [];
  const blocks = content.flatMap((block, index) => {
    const [empty, deltas] = {
      text: () => [{ text: "" }, pieces(block.text).map((text) => ({ type: "text_delta", text }))],
      thinking: () => [
        { thinking: "", signature: "" },
        [
          ...pieces(block.thinking).map((thinking) => ({ type: "thinking_delta", thinking })),
          { type: "signature_delta", signature: block.signature },
        ],
      ],
      tool_use: () => [
        { input: {} },
        pieces(JSON.stringify(block.input)).map((partial_json) => ({
          type: "input_json_delta",
          partial_json,
        })),
      ],
    }[block.type]();
    return [
      { type: "content_block_start", index, content_block: { ...block, ...empty } },
      ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
      { type: "content_block_stop", index },
    ];
  });
  return [
    { type: "message_start", message: opening },
    ...blocks,
    { type: "message_delta", delta: { stop_reason, stop_details, stop_sequence: null }, usage },
    { type: "message_stop" },
  ].map(sse);
}
