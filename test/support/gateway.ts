import { onTestFinished } from "vitest";
import { stopAll } from "#runtime";
import { readGatewaySettings, startGateway, Tokens } from "#services/gateway";
import { choosePort } from "../../cli/src/stack/ports.ts";
import { silent } from "./system.ts";

/** A replica of the gateway, in this process. */
export async function gatewayFor(system, env = {}) {
  const [host, port] = ["127.0.0.1", await choosePort("127.0.0.1")];
  const options = { ...readGatewaySettings(env), host, port, version: "0.0.0" };
  const stops = await startGateway({ bus: system.bus, log: silent }, system.store, options);
  let stopped;
  const stop = () => (stopped ??= stopAll(stops));
  onTestFinished(stop);
  const url = `http://${host}:${port}`;
  const tokens = await Tokens.open(system.store);
  return {
    url,
    stop,
    tokens,
    async signIn(role, { user = role, tenant = "default", ...rest } = {}) {
      const { token, id } = await tokens.create({ tenant, user, role, ...rest });
      return Object.assign(callerOf(url, token), { token, id });
    },
  };
}

/** `call("POST /v1/runs", body, headers)` gives the status, the headers and the parsed body. */
export function callerOf(url, token) {
  function send(line, body, headers) {
    const [method, path] = line.split(" ");
    const isRaw = typeof body === "string" || Buffer.isBuffer(body) || body?.getReader;
    return fetch(`${url}${path}`, {
      method,
      headers: { ...(token && { authorization: `Bearer ${token}` }), ...headers },
      ...(body && { body: isRaw ? body : JSON.stringify(body), duplex: "half" }),
    });
  }
  async function call(...args) {
    const response = await send(...args);
    const { status, headers } = response;
    return { status, headers, body: status === 204 ? undefined : await response.json() };
  }
  call.events = async (path, headers) => eventsIn(await send(`GET ${path}`, undefined, headers));
  return call;
}

async function* eventsIn(response) {
  let rest = "";
  for await (const text of response.body.pipeThrough(new TextDecoderStream())) {
    const frames = (rest + text).split("\n\n");
    rest = frames.pop();
    for (const frame of frames) {
      const [, id, type, data] = /^(?:id: (.*)\n)?event: (.*)\ndata: ([^\n]*)$/.exec(frame) ?? [];
      if (type) yield { id, type, data: JSON.parse(data) };
    }
  }
}

/** Reads events up to the first that `isLast` accepts, or to the end. The stream stays open. */
export async function readUntil(events, isLast = () => false) {
  const read = [];
  for (let next = await events.next(); !next.done; next = await events.next()) {
    read.push(next.value);
    if (isLast(next.value)) break;
  }
  return read;
}
