import type { Command } from "commander";
import { z } from "zod";
import { MAX_HITS, type Hit } from "#contracts";
import { clip, oneLine, parseInput, plural } from "#runtime";
import { docsOption, rowsOf } from "../arguments.ts";
import { show, withClient, type ContextOf } from "../command.ts";
import { listDocuments } from "../files/documents.ts";
import { scopeOf } from "../files/upload.ts";
import { describeRetrieval, Searcher } from "../searcher.ts";
import { note } from "../terminal.ts";
import { collectionOption } from "./docs.ts";

const DEFAULT_LIMIT = 10;
const SHOWN_CHARS = 300;

const error = `must be a whole number from 1 to ${MAX_HITS}`;
const Limit = z.coerce.number({ error }).int(error).min(1, error).max(MAX_HITS, error);

interface SearchOptions {
  questions?: string;
  docs?: string[];
  collection?: string;
  limit: number;
}

export function addSearch(program: Command, contextOf: ContextOf): void {
  program
    .command("search")
    .description("find the passages that best match a query, or each of a file of questions")
    .argument("[query]")
    .option("--questions <file>", "text with a question a line, CSV, XLSX or JSON Lines")
    .addOption(docsOption("search"))
    .addOption(collectionOption("a collection to search"))
    .option(
      "--limit <n>",
      "the most passages for each query",
      (text) => parseInput(Limit, text, "limit"),
      DEFAULT_LIMIT,
    )
    .action(async (query: string | undefined, options: SearchOptions, command: Command) => {
      const context = contextOf(command);
      // Bad input is refused before any server starts.
      const rows = await rowsOf(query, options.questions);
      const files = options.docs && (await listDocuments(options.docs));
      await withClient(context, ["library"], async (client) => {
        const searcher = new Searcher(client, await scopeOf(client, files, options.collection));
        const { documents, gaps, retrieval } = await searcher.index();
        for (const { source, reason } of gaps) note(source ? `${source}: ${reason}` : reason);
        const said = new Set([describeRetrieval(retrieval)]);
        note(`${plural(documents, "document")} in scope. ${describeRetrieval(retrieval)}`);

        const searches = rows.map((row) => ({
          ...row,
          pending: searcher.search(row.question, options.limit),
        }));
        // A later search's failure is raised in its turn, below.
        for (const { pending } of searches) pending.catch(() => {});
        for (const [index, { question, ref, pending }] of searches.entries()) {
          const found = await pending;
          const how = describeRetrieval(found.retrieval);
          if (!said.has(how)) note(how);
          said.add(how);
          const id = ref ?? String(index + 1);
          const title = options.questions ? `## ${id}: ${question}\n\n` : "";
          const line = { id, question, hits: found.hits, retrieval: found.retrieval };
          show(context, line, ({ hits }) => `${title}${renderHits(hits)}\n`);
        }
      });
    });
}

function renderHits(hits: readonly Hit[]): string {
  if (hits.length === 0) return "No passage matches.";
  return hits
    .map(({ source, page, heading, score, text }, index) => {
      const where = [source, page && `page ${page}`, heading].filter(Boolean).join(", ");
      return `${index + 1}. ${where} (${score.toFixed(3)})\n   ${clip(oneLine(text), SHOWN_CHARS)}`;
    })
    .join("\n");
}
