import type { Tool as Listed } from "@modelcontextprotocol/client";
import { z } from "zod";
import type { Bus, Job, Worker } from "#bus";
import { StoreToolOutput, type Gap } from "#contracts";
import { clip, digest, escapeTags, isOutage, messageOf, retryOnOutage, stopAll } from "#runtime";
import type { Tool } from "../tools/tool.ts";
import type { ServerConfig } from "./config.ts";
import { schemaOf, textOf, toolName } from "./conversion.ts";
import { McpServer, toolFailure } from "./server.ts";

/** Every tool is described in every call to the model, and paid for. */
const MAX_TOOLS_PER_SERVER = 40;
const MAX_DESCRIPTION_CHARS = 1_000;
const MAX_SCHEMA_CHARS = 10_000;

/** The server checks the arguments. */
const Arguments = z.looseObject({});

/** The tools of the operator's MCP servers. All the runs of a replica share its servers. */
export class McpTools {
  readonly #bus: Bus;
  readonly #servers: readonly McpServer[];

  constructor({ bus, log }: Pick<Worker, "bus" | "log">, servers: readonly ServerConfig[]) {
    this.#bus = bus;
    this.#servers = servers.map((config) => new McpServer(config, log));
  }

  namesFor(tenant: string): string[] {
    return this.#serversOf(tenant).map(({ config }) => config.name);
  }

  #serversOf(tenant: string) {
    return this.#servers.filter(({ config }) => config.tenants?.includes(tenant) ?? true);
  }

  /** What a tenant's run may call, and what it has to do without. */
  async offer(tenant: string): Promise<{ tools: Tool[]; gaps: Gap[] }> {
    const offers = await Promise.all(
      this.#serversOf(tenant).map((server) => this.#offerOf(server)),
    );
    return {
      tools: offers.flatMap(({ tools }) => tools),
      gaps: offers.flatMap(({ problems }) => problems.map((reason) => ({ reason }))),
    };
  }

  close(): Promise<void> {
    return stopAll(this.#servers.map((server) => () => server.close()));
  }

  async #offerOf(server: McpServer) {
    const { name, tools: declared, onlyDeclared } = server.config;
    const { tools: listed, problem } = await server.list();
    const byName = new Map(listed.map((tool) => [tool.name, tool]));
    const isDeclared = (tool: Listed) => Object.hasOwn(declared, tool.name);
    // In an order of their own, so that the prompt's prefix stays the same.
    const wanted = [...byName.values()]
      .filter((tool) => isDeclared(tool) || !onlyDeclared)
      .sort((a, b) => Number(isDeclared(b)) - Number(isDeclared(a)) || (a.name < b.name ? -1 : 1));
    const unusable = wanted.filter((tool) => !schemaOf(tool));
    const usable = wanted.filter((tool) => !unusable.includes(tool));
    const offered = usable
      .filter((tool) => JSON.stringify(tool.inputSchema).length <= MAX_SCHEMA_CHARS)
      .slice(0, MAX_TOOLS_PER_SERVER);
    const missing = problem ? [] : Object.keys(declared).filter((tool) => !byName.has(tool));
    const problems = [
      problem,
      missing.length > 0 && clip(`The MCP server ${name} has no tool ${missing.join(", ")}.`, 300),
      unusable.length > 0 &&
        clip(
          `The MCP server ${name} has parameters whose names a model cannot take, so these tools are left out: ${unusable.map((tool) => tool.name).join(", ")}.`,
          300,
        ),
      offered.length < usable.length &&
        `Only ${offered.length} of the ${usable.length} tools of the MCP server ${name} fit in a prompt.`,
    ];
    return {
      tools: offered.map((tool) => this.#toolOf(server, tool)),
      problems: problems.filter((reason) => typeof reason === "string"),
    };
  }

  #toolOf(server: McpServer, listed: Listed): Tool<typeof Arguments> {
    const { name: serverName, tools, maxOutputChars } = server.config;
    // Only the operator's word counts. What a server says of its own effects is never read.
    const declared = Object.hasOwn(tools, listed.name) ? tools[listed.name] : undefined;
    const name = toolName(serverName, listed.name);
    const citing = declared?.source
      ? "It returns passages to cite."
      : "Its output cannot be cited.";
    return {
      name,
      description:
        `${clip(listed.description ?? "", MAX_DESCRIPTION_CHARS).toWellFormed()}\n${citing}`.trim(),
      input: Arguments,
      jsonSchema: schemaOf(listed),
      effects: declared?.effects,
      source: declared?.source ?? false,
      attempts: 2,
      run: async (input, { job, notebook }) => {
        const result = await server.call(listed, input, job.signal).catch((error: unknown) => {
          if (isOutage(error)) notebook.noteGaps([{ reason: messageOf(error) }]);
          throw error;
        });
        const { text, cut } = textOf(result, maxOutputChars);
        if (result.isError) throw toolFailure(text || "The tool failed, and gave no reason.");
        if (!text) return "The tool returned nothing.";

        // The arguments are the model's words, which must not pass for the source's.
        const source = `mcp://${name}/${digest(input).slice(0, 12)}`;
        const stored = declared?.source ? await this.#store(job, source, text) : undefined;
        const shown = stored
          ? notebook.show(stored.passages)
          : `<output>\n${escapeTags(text)}\n</output>`;
        if (!cut && stored?.whole !== false) return shown;
        notebook.noteGaps([
          { reason: `The output of ${name} was too long, and its end was not read.` },
        ]);
        return `${shown}\nThe rest was cut off. Ask for less to see it.`;
      },
    };
  }

  /** The library is waited for, since the tool would otherwise have to run again. */
  #store({ tenant, signal }: Job, source: string, text: string) {
    return retryOnOutage(() => this.#bus.call(StoreToolOutput, tenant, { source, text }), {
      signal,
    });
  }
}
