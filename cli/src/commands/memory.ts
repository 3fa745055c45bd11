import { once } from "node:events";
import { userInfo } from "node:os";
import { Option, type Command } from "commander";
import { z } from "zod";
import type { Client } from "#client";
import {
  AddMemory,
  CorrectMemory,
  ExportMemories,
  ForgetMemory,
  GetMemory,
  ImportMemories,
  ListMemories,
  MEMORY_LIMITS,
  MemoryStatus,
  MemoryType,
  ReviewMemory,
  SearchMemory,
  type BodyOf,
  type CallContract,
  type Memory,
  type ReplyOf,
} from "#contracts";
import { invalid, isOutage, retryOnOutage, parseInput, plural } from "#runtime";
import { parseCount, parseId, userOption } from "../arguments.ts";
import {
  commandLine,
  show,
  showAll,
  withClient,
  type Context,
  type ContextOf,
} from "../command.ts";
import { batchesOf, lineOf, readMemories } from "../memories/file.ts";
import { renderInFull, renderMemory } from "../memories/render.ts";
import { withLibrary } from "../outdated.ts";
import { note } from "../terminal.ts";

/** A replica's first call for a large tenant waits for its index to be built. */
const CALL_MS = 60_000;
/** With less than about this share of a query's words matched, its meaning is worth a short wait. */
const WEAK_MATCH = 0.5;
const MEANING_PATIENCE_MS = 10_000;
const UNIT_MS: Record<string, number> = { s: 1_000, m: 60_000, h: 3_600_000, d: 86_400_000 };

interface Options {
  user?: string;
  type?: MemoryType;
  topic?: string;
  limit?: number;
  expires?: string;
  status?: MemoryStatus | "any";
  allUsers?: boolean;
  byMeaning?: boolean;
  by?: string;
}

function parseExpiry(text: string): string {
  const [, count, unit = ""] = /^(\d{1,5})([smhd])$/.exec(text) ?? [];
  if (count) return new Date(Date.now() + Number(count) * (UNIT_MS[unit] ?? 0)).toISOString();
  if (z.union([z.iso.date(), z.iso.datetime({ offset: true })]).safeParse(text).success) {
    return new Date(text).toISOString();
  }
  throw invalid(
    `Invalid expiry: "${text}" is not a span such as 12h or 30d, or a date such as 2030-12-31.`,
  );
}

const typeOption = (description: string) =>
  new Option("--type <type>", description).choices(MemoryType.options);
const viewerOption = () => userOption("act as this user, whose private memories then count too");

const withMemory = <T>(context: Context, work: (client: Client) => Promise<T>) =>
  withClient(context, withLibrary(context, "memory"), work);

/** Checks the request before any server is started, makes the one call, and prints its reply. */
function callAndShow<C extends CallContract>(
  context: Context,
  contract: C,
  body: z.input<C["body"]>,
  render: (reply: ReplyOf<C>, context: Context) => string,
) {
  parseInput(contract.body, body, "request");
  return withMemory(context, async (client) =>
    show(context, await client.call(contract, body, CALL_MS), (reply) => render(reply, context)),
  );
}

function renderStored(memory: Memory, context: Context): string {
  const hint = `\nIt is not recalled until \`${commandLine(context, `memory release ${memory.id}`)}\`.`;
  return renderMemory(memory) + (memory.status === "quarantined" ? hint : "");
}

async function* listed(
  client: Client,
  contract: typeof ListMemories | typeof ExportMemories,
  listing: Omit<z.input<typeof ListMemories.body>, "limit">,
  limit = Infinity,
) {
  let cursor: string | undefined;
  do {
    const page = await client.call(
      contract,
      { ...listing, cursor, limit: Math.min(limit, MEMORY_LIMITS.itemsPerCall) },
      CALL_MS,
    );
    yield* page.memories;
    [cursor, limit] = [page.next, limit - page.memories.length];
  } while (cursor !== undefined && limit > 0);
}

function search(
  context: Context,
  request: BodyOf<typeof SearchMemory>,
  byMeaning: boolean | undefined,
) {
  const { tenant, signal } = context;
  return withClient(context, withLibrary(context, "memory"), async (client, { bus }) => {
    let found = await client.call(SearchMemory, request, CALL_MS);
    const isWeak = (found.memories[0]?.score ?? 0) < WEAK_MATCH;
    if (found.recall.reason && (byMeaning || isWeak)) {
      const wait = byMeaning ? "download" : "load";
      const first = found;
      found = await retryOnOutage(
        () => bus.call(SearchMemory, tenant, { ...request, wait }, CALL_MS),
        {
          signal,
          forMs: byMeaning ? Infinity : MEANING_PATIENCE_MS,
        },
      ).catch((error: unknown) => (isOutage(error) ? first : Promise.reject(error)));
    }
    const { method, reason } = found.recall;
    if (reason)
      note(`Searched by ${method === "hybrid" ? "words and meaning" : "words alone"}. ${reason}`);
    await showAll(context, found.memories, renderMemory, "Nothing is remembered about this.");
  });
}

async function importFile(context: Context, path: string) {
  const rows = await readMemories(path);
  const total = { added: 0, quarantined: 0, known: 0, expired: 0 };
  await withMemory(context, async (client) => {
    for (const memories of batchesOf(rows)) {
      const counts = await client.call(ImportMemories, { memories }, CALL_MS);
      for (const name of ImportMemories.reply.keyof().options) total[name] += counts[name];
    }
  });
  show(context, total, ({ added, quarantined, known, expired }) =>
    [
      `Imported ${plural(added, "item")}.`,
      quarantined > 0 && `In quarantine: ${quarantined}.`,
      known > 0 && `Stored already: ${known}.`,
      expired > 0 && `Expired, and left out: ${expired}.`,
    ]
      .filter(Boolean)
      .join(" "),
  );
}

export function addMemory(program: Command, contextOf: ContextOf): void {
  const memory = program.command("memory").description("see and edit what is remembered");
  const onItem = (name: string, description: string) =>
    memory.command(name).description(description).argument("<id>", "the memory's id", parseId);

  memory
    .command("add")
    .description("remember a note, or a preference for how to answer")
    .argument("<text>")
    .addOption(userOption("keep it private to this user"))
    .addOption(typeOption("by default a preference if it reads as one, or else a note"))
    .option("--topic <topic>", "what it is about")
    .option("--expires <when>", "a span such as 30d, or a date", parseExpiry)
    .action((content: string, { expires: expiresAt, ...options }: Options, command: Command) =>
      callAndShow(contextOf(command), AddMemory, { ...options, content, expiresAt }, renderStored),
    );

  memory
    .command("search")
    .description("find the memories that best match a query")
    .argument("<query>")
    .addOption(viewerOption())
    .addOption(typeOption("only this type"))
    .option("--topic <topic>", "only this topic")
    .option("--limit <n>", "how many", parseCount, 10)
    .option("--by-meaning", "wait for the embedding model, and download it if need be")
    .action((query: string, { type, byMeaning, ...options }: Options, command: Command) => {
      const request = parseInput(
        SearchMemory.body,
        { ...options, query, types: type && [type] },
        "request",
      );
      return search(contextOf(command), request, byMeaning);
    });

  memory
    .command("list")
    .description("list memories, newest first")
    .addOption(viewerOption())
    .addOption(new Option("--all-users", "those of every user, as an operator").conflicts("user"))
    .addOption(typeOption("only this type"))
    .option("--topic <topic>", "only this topic")
    .addOption(
      new Option("--status <status>", "only these")
        .choices([...MemoryStatus.options, "any"])
        .default("active"),
    )
    .option("--limit <n>", "how many (default: all)", parseCount)
    .action(({ type, limit, allUsers, ...options }: Options, command: Command) => {
      const context = contextOf(command);
      const listing = { ...options, types: type && [type] };
      const contract = allUsers ? ExportMemories : ListMemories;
      return withMemory(context, (client) =>
        showAll(
          context,
          listed(client, contract, listing, limit),
          renderMemory,
          "There are no such memories.",
        ),
      );
    });

  onItem("show", "print a memory with its evidence and history")
    .addOption(viewerOption())
    .action((id: string, { user }: Options, command: Command) =>
      callAndShow(contextOf(command), GetMemory, { id, user }, renderInFull),
    );

  onItem("correct", "replace a memory; the old one stays in its history, and is never recalled")
    .argument("<text>")
    .addOption(viewerOption())
    .action((id: string, content: string, { user }: Options, command: Command) =>
      callAndShow(contextOf(command), CorrectMemory, { id, content, user }, renderStored),
    );

  onItem("forget", "erase a memory, with all its versions")
    .addOption(viewerOption())
    .action((id: string, { user }: Options, command: Command) =>
      callAndShow(
        contextOf(command),
        ForgetMemory,
        { id, user },
        ({ content, erased }) => `Forgot${erased > 1 ? ` ${erased} versions of` : ""}: ${content}`,
      ),
    );

  for (const [decision, description] of [
    ["release", "let a quarantined memory be recalled"],
    ["discard", "reject a quarantined memory, so that no run stores it again"],
  ] as const) {
    onItem(decision, description)
      .option("--by <name>", "who decides (default: your user name)")
      .action((id: string, { by = userInfo().username }: Options, command: Command) =>
        callAndShow(contextOf(command), ReviewMemory, { id, decision, by }, renderMemory),
      );
  }

  memory
    .command("export")
    .description("print every user's memories, with their history, as JSON Lines")
    .action((_options, command: Command) => {
      const context = contextOf(command);
      return withMemory(context, async (client) => {
        for await (const row of listed(client, ExportMemories, { status: "any" })) {
          const hasRoom = process.stdout.write(`${lineOf(row)}\n`);
          if (!hasRoom) await once(process.stdout, "drain", { signal: context.signal });
        }
      });
    });

  memory
    .command("import")
    .description("store the memories of an export; a line needs only its content")
    .argument("<file>")
    .action((path: string, _options, command: Command) => importFile(contextOf(command), path));
}
