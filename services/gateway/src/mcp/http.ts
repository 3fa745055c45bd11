import { createMcpHandler, type RequestId } from "@modelcontextprotocol/server";
import { z } from "zod";
import { Client } from "#client";
import { digest, messageOf, newId, parseJson } from "#runtime";
import { accessOf, mayActAs, type Bearer } from "../access.ts";
import { readJsonText } from "../bodies.ts";
import { HEARTBEAT_MS } from "../event-streams.ts";
import { problemOf } from "../problems.ts";
import type { Gateway, HttpContext } from "../rest.ts";
import { cancelOnceKnown } from "./cancel.ts";
import { mcpServerOf, type Host } from "./tools.ts";

const SESSION = "mcp-session-id";

/** A batch would count as one request against the token's rate. */
const Message = z.looseObject({}, "must be one JSON-RPC message");
const Initialize = z.object({ method: z.literal("initialize") });
const Cancelled = z.object({
  method: z.literal("notifications/cancelled"),
  params: z.object({ requestId: z.union([z.string(), z.number()]) }),
});

/**
 * Before the 2026 protocol, a client cancels with a request of its own, which any replica may get.
 * A run's id is therefore made from the session and the request, and no session is stored.
 */
const runIdOf = (bearer: Bearer, session: string, request: RequestId) =>
  digest([bearer.id, session, request]);

/** Answers one request of MCP's streamable HTTP transport. */
export async function answerMcp(c: HttpContext, gateway: Gateway): Promise<Response> {
  const { bus, log, auth, stopping, version } = gateway;
  const { incoming, outgoing } = c.env;
  const { authorization } = incoming.headers;
  const bearer = await auth.admit(authorization, "reader");
  const parsedBody = parseJson(Message, await readJsonText(c.env), "request");
  const session = c.req.header(SESSION);
  // More patient than a REST call, since nobody sends a cancellation twice.
  const clientFor = (signal?: AbortSignal) =>
    new Client(bus, bearer.tenant, signal, undefined, accessOf(bearer));
  const warn = (error: unknown) =>
    log.warn({ tenant: bearer.tenant, reason: messageOf(error) }, "could not cancel a run");

  const host: Host = {
    version,
    user: bearer.user,
    mayAsk: mayActAs(bearer.role, "asker"),
    open: async (signal) => ({ client: clientFor(signal) }),
    runIdOf: (request) => session && runIdOf(bearer, session, request),
    // A gateway that stops leaves its runs to finish, and their results to be fetched.
    cancelsRuns: () => !stopping.aborted,
    onCancelling: (cancelling) => void cancelling.catch(warn),
  };
  const cancelled = Cancelled.safeParse(parsedBody).data?.params.requestId;
  if (session && cancelled !== undefined) {
    host.onCancelling(cancelOnceKnown(clientFor(), runIdOf(bearer, session, cancelled)));
  }

  if (outgoing.closed) return c.body(null, 204);
  const leave = auth.streams.enter(bearer.id);
  const handler = createMcpHandler(() => mcpServerOf(host));
  const watch = setInterval(() => {
    auth.authenticate(authorization).catch((error: unknown) => {
      if (problemOf(error).code === "unauthorized") outgoing.destroy();
    });
  }, HEARTBEAT_MS);
  outgoing.once("close", () => {
    leave();
    clearInterval(watch);
    void handler.close();
  });

  const response = await handler.fetch(c.req.raw, { parsedBody });
  if (Initialize.safeParse(parsedBody).success) response.headers.set(SESSION, newId());
  return response;
}
