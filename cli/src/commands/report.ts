import { readFile } from "node:fs/promises";
import { Option, type Command } from "commander";
import { GetMode, Outline, Question, SERVICES, RunMode, type RunAllowances } from "#contracts";
import { decodeText, invalid, messageOf, newId, oneLine, parseInput } from "#runtime";
import { docsOption, parseDollars, parseId, parseLimit, userOption } from "../arguments.ts";
import { followRun } from "../asking.ts";
import { withClient, type ContextOf } from "../command.ts";
import { cannotRead, listDocuments } from "../files/documents.ts";
import { checkOutput, writeOutput } from "../files/output.ts";
import { scopeOf } from "../files/upload.ts";
import { exitWith } from "../following.ts";
import { markChanged } from "../outdated.ts";
import { dollars } from "../render.ts";
import { note, printJson } from "../terminal.ts";
import { announce, reviewLimit } from "./ask.ts";
import { collectionOption } from "./docs.ts";
import { contentOf, formatOfFile } from "./export.ts";

interface ReportOptions {
  outline?: string;
  outlineOnly?: boolean;
  output?: string;
  docs?: string[];
  collection?: string;
  web?: boolean;
  mode?: RunMode;
  budget?: number;
  max?: RunAllowances;
  id?: string;
  user?: string;
  memory: boolean;
}

async function outlineIn(path: string): Promise<Outline> {
  const text = decodeText(await readFile(path).catch(cannotRead(path)));
  if (text.includes("\uFFFD")) throw invalid(`${path} is not UTF-8 text. Save it as UTF-8.`);
  const { readOutline } = await import("#exports");
  const read = () => {
    try {
      return readOutline(text);
    } catch (error) {
      throw invalid(`Invalid outline in ${path}: ${messageOf(error)}`);
    }
  };
  return parseInput(Outline, read(), `outline in ${path}`);
}

export function addReport(program: Command, contextOf: ContextOf): void {
  program
    .command("report")
    .description("research a question, and write a report in which every sentence is checked")
    .argument("[question]")
    .option(
      "--outline <file>",
      "Markdown in place of the question: # title, ## sections, and their questions",
    )
    .option("--outline-only", "stop at the outline, to edit it and then give it to --outline")
    .option(
      "-o, --output <file>",
      "a .docx, .pdf, .md or .html file (default: Markdown on standard output)",
    )
    .addOption(docsOption("write from"))
    .addOption(collectionOption("a collection to write from"))
    .option("--web", "also search the web")
    .addOption(
      new Option("--mode <mode>", "default: agent if a model is set up, and else local").choices(
        RunMode.options,
      ),
    )
    .option("--budget <usd>", "the most that the whole report may cost", parseDollars)
    .option("--max <name=value>", "lower another limit, such as seconds=600", parseLimit)
    .option("--id <id>", "the run's id; asking again with it gives the same report", parseId)
    .addOption(userOption("who asks, for their own memories and preferences"))
    .option("--no-memory", "recall, reuse and remember nothing")
    .action(async (asked: string | undefined, options: ReportOptions, command: Command) => {
      const context = contextOf(command);
      const { id = newId(), output, outlineOnly, web, user } = options;
      if ((asked === undefined) === (options.outline === undefined))
        throw invalid("Give either a question or --outline.");
      const question = asked === undefined ? undefined : parseInput(Question, asked, "question");
      const outline = options.outline === undefined ? undefined : await outlineIn(options.outline);
      const format = formatOfFile(output);
      if (outlineOnly && format !== "markdown")
        throw invalid("An outline is Markdown. Name a .md file.");
      if (output !== undefined) await checkOutput(output, options.outline);
      const files = options.docs && (await listDocuments(options.docs));

      await withClient(context, SERVICES, async (client, { bus }) => {
        const hasProvider = (await client.call(GetMode, {})).mode === "agent";
        const wanted = options.mode ?? (hasProvider ? "agent" : "local");
        if (!outline && wanted !== "agent")
          throw invalid(
            "Planning a report needs ANTHROPIC_API_KEY or ANTHROPIC_BASE_URL. With neither, give --outline.",
          );
        const request = {
          id,
          question,
          outline,
          outlineOnly,
          web,
          user,
          documentSets: await scopeOf(client, files, options.collection),
          mode: await announce(context, client, { ...options, mode: wanted }, "report"),
          budgetUsd: options.budget,
          limits: { ...reviewLimit(), ...options.max },
          memory: options.memory ? undefined : false,
        };
        const result = await followRun({ context, client, bus }, id, (onProgress) =>
          client.report(request, onProgress),
        );
        exitWith(result);
        if (context.json) printJson(result);
        if (!result.outline)
          return note(`cotejo: ${oneLine(result.gaps[0]?.reason ?? result.status)}`);
        const { writeOutline } = await import("#exports");
        const content = outlineOnly
          ? writeOutline(result.outline)
          : await contentOf(client, await markChanged(bus, context.tenant, [result]), { format });
        if (output !== undefined) await writeOutput(output, content);
        else if (!context.json) process.stdout.write(content);
        const wrote = output === undefined ? "" : ` Wrote ${output}.`;
        note(`Run ${id} is ${result.status}, and cost ${dollars(result.cost.usd)}.${wrote}`);
      });
    });
}
