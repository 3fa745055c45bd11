import type { CallToolResult, Tool as Listed } from "@modelcontextprotocol/client";
import type { Logger } from "pino";
import { Failure } from "#model";
import { backoffMs, CotejoError, messageOf, outage, systemCodeOf, within } from "#runtime";
import type { ServerConfig } from "./config.ts";
import type { Connection } from "./connect.ts";

/** A server that cannot start is left alone for a while, so that runs do not each wait for it. */
const REST = { baseMs: 2_000, capMs: 60_000 };
const RESTART_WAIT_MS = 3_000;

/** The tool ran and said no. The call counts, and the same one would fail again. */
export const toolFailure = (reason: string) =>
  new Failure({ kind: "tool", reason, retry: false, billed: true });

/** One MCP server, which starts when it is first needed and again after it has stopped. */
export class McpServer {
  readonly config: ServerConfig;
  readonly #log: Logger;
  readonly #closing = new AbortController();
  #connection: Promise<Connection> | undefined;
  #failedStarts = 0;
  #restartAt = Infinity;
  #listed: readonly Listed[] = [];

  constructor(config: ServerConfig, log: Logger) {
    this.config = config;
    this.#log = log.child({ server: config.name });
  }

  /** A server that is down keeps the tools that it last listed: a conversation's must not change. */
  async list(): Promise<{ tools: readonly Listed[]; problem?: string }> {
    const starting = this.#connected().then(
      () => undefined,
      (error: unknown) => ({ problem: messageOf(error) }),
    );
    const problem = await (this.#failedStarts === 0
      ? starting
      : within(RESTART_WAIT_MS, starting).catch(() => ({
          problem: `The MCP server ${this.config.name} has not started yet.`,
        })));
    return { tools: this.#listed, ...problem };
  }

  /** Throws an outage when no answer comes, in which case the tool may still have run. */
  async call(
    tool: Listed,
    input: Record<string, unknown>,
    signal: AbortSignal,
  ): Promise<CallToolResult> {
    const connection = this.#connected();
    const { client } = await connection;
    const { timeoutSeconds } = this.config;
    try {
      // Given the definition, the client never sends a call a second time.
      const options = { signal, timeout: timeoutSeconds * 1_000, toolDefinition: tool };
      return await client.callTool({ name: tool.name, arguments: input }, options);
    } catch (error) {
      signal.throwIfAborted();
      const { ProtocolError, SdkErrorCode } = await import("@modelcontextprotocol/client");
      if (error instanceof ProtocolError) throw toolFailure(error.message);
      const late = systemCodeOf(error) === SdkErrorCode.RequestTimeout;
      // One slow call is no reason to cut off the others, unless the server is deaf to all.
      const alive =
        late &&
        (await client.ping({ timeout: 2_000 }).then(
          () => true,
          (refusal: unknown) => refusal instanceof ProtocolError,
        ));
      if (!alive) {
        this.#forget(connection);
        await client.close();
      }
      throw this.#down(late ? `gave no answer in ${timeoutSeconds} s` : "stopped during a call");
    }
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await this.#connection?.then(
      ({ client }) => client.close(),
      () => {},
    );
  }

  #connected(): Promise<Connection> {
    if (this.#connection && Date.now() < this.#restartAt) return this.#connection;
    this.#restartAt = Infinity;
    const connection: Promise<Connection> = this.#start(() => this.#forget(connection));
    return (this.#connection = connection);
  }

  async #start(onClose: () => void): Promise<Connection> {
    try {
      const { connect } = await import("./connect.ts");
      const connection = await connect(this.config, this.#closing.signal);
      // oxlint-disable-next-line unicorn/prefer-add-event-listener -- The client has only this.
      connection.client.onclose = onClose;
      this.#listed = connection.tools;
      this.#failedStarts = 0;
      return connection;
    } catch (error) {
      this.#restartAt = Date.now() + backoffMs(this.#failedStarts++, REST.baseMs, REST.capMs);
      // A tenant reads this, so it has no command or address in it.
      const cause = error instanceof CotejoError ? error.message : systemCodeOf(error);
      throw this.#down(`could not be started${typeof cause === "string" ? ` (${cause})` : ""}`);
    }
  }

  #forget(connection: Promise<Connection>): void {
    if (this.#connection === connection) this.#connection = undefined;
  }

  #down(what: string): CotejoError {
    this.#log.warn(`an MCP server ${what}`);
    return outage(`The MCP server ${this.config.name} ${what}.`);
  }
}
