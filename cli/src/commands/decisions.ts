import { readFile } from "node:fs/promises";
import { userInfo } from "node:os";
import { basename } from "node:path";
import type { Command } from "commander";
import type { LayoutChoices } from "#checklists";
import {
  ANSWERS_PER_IMPORT,
  DecideAnswer,
  GetRun,
  ImportAnswers,
  ListAnswers,
  WithdrawAnswer,
  type ApprovedAnswer,
} from "#contracts";
import { approvalWords, WORDS } from "#exports";
import { clip, invalid, oneLine, parseInput, plural } from "#runtime";
import { parseId } from "../arguments.ts";
import { show, showAll, withClient, type ContextOf } from "../command.ts";
import { cannotRead } from "../files/documents.ts";
import { paged } from "../following.ts";
import { renderResult } from "../render.ts";
import { note } from "../terminal.ts";
import { withLayoutOptions } from "./fill.ts";

/** A quote is searched for, which may wait for a big library's index. */
const DECISION_MS = 40_000;
const ROLES = ["gatekeeper", "library"] as const;

interface Options {
  by?: string;
  seen?: number;
  answer?: string;
  comment?: string;
  quote?: string[];
  source?: string;
  own?: boolean;
}

export const withSeenOption = (command: Command) =>
  command.option("--seen <version>", "refuse if the result is no longer at this version", (text) =>
    parseInput(DecideAnswer.body.shape.version, Number(text), "--seen"),
  );

function renderAnswer({ id, question, document, short, findings, approval }: ApprovedAnswer) {
  const answer = short?.value ?? findings.map(({ claim }) => claim).join(" ");
  const asked = `${id}  ${[document, oneLine(question)].filter(Boolean).join(": ")}`;
  return [asked, clip(oneLine(answer), 200), approvalWords(approval, WORDS.en)].join("\n    ");
}

export function addDecisions(review: Command, contextOf: ContextOf): void {
  const signed = (name: string, description: string) =>
    review
      .command(name)
      .description(description)
      .option("--by <name>", "who decides (default: your user name)");
  const decision = (name: string, description: string) =>
    withSeenOption(signed(name, description)).argument(
      "<id>",
      "the id of a run, or of a batch's row",
      parseId,
    );

  function decide(id: string, options: Options, command: Command) {
    const context = contextOf(command);
    const { by = userInfo().username, seen, answer, comment, source, own } = options;
    const quotes = options.quote?.map((quote) => ({ quote, source }));
    const given = { id, by, version: seen ?? 0, answer, comment, quotes, own };
    const body = parseInput(DecideAnswer.body, given, "decision");
    return withClient(context, ROLES, async (client) => {
      const version = seen ?? (await client.call(GetRun, { id })).result?.version ?? 0;
      show(
        context,
        await client.call(DecideAnswer, { ...body, version }, DECISION_MS),
        renderResult,
      );
    });
  }

  decision("accept", "approve a run's answer as it is, for now and for later").action(decide);

  decision("edit", "approve a run's answer with your changes")
    .option("--answer <text>", "the short answer")
    .option("--comment <text>", "for the answer's recipient")
    .option(
      "--quote <words>",
      "a quote that was missed; repeat for more",
      (quote, all?: string[]) => [...(all ?? []), quote],
    )
    .option("--source <name>", "the document that has the quote")
    .option("--own", "the answer rests on none of the run's findings")
    .action((id: string, options: Options, command: Command) => {
      if ((options.answer ?? options.comment ?? options.quote) === undefined)
        throw invalid(
          "Give --answer, --quote or --comment. `review accept` approves an answer as it is.",
        );
      return decide(id, options, command);
    });

  review
    .command("answers")
    .description("list the approved answers that later runs are given")
    .action((_options, command: Command) => {
      const context = contextOf(command);
      return withClient(context, ["gatekeeper"], (client) => {
        const answers = paged(async (skip) => (await client.call(ListAnswers, { skip })).answers);
        return showAll(context, answers, renderAnswer, "No answer has been approved.");
      });
    });

  review
    .command("withdraw")
    .description("give an approved answer to no further run")
    .argument("<id>", "as `review answers` lists it", parseId)
    .action((id: string, _options, command: Command) => {
      const context = contextOf(command);
      return withClient(context, ["gatekeeper"], async (client) => {
        await client.call(WithdrawAnswer, { id });
        show(context, { id }, () => `Withdrew ${id}.`);
      });
    });

  withLayoutOptions(signed("import", "keep a completed questionnaire's answers as your own"))
    .argument("<file>", "an XLSX workbook, a CSV file, or a DOCX file with tables")
    .action(async (path: string, options: LayoutChoices & Options, command: Command) => {
      const context = contextOf(command);
      const { by = userInfo().username } = options;
      const { typedAnswersIn } = await import("#checklists");
      const { rows, left, found } = typedAnswersIn(
        await readFile(path).catch(cannotRead(path)),
        path,
        options,
      );
      for (const line of found) note(line);
      if (rows.length + left.length === 0) throw invalid(`${path} has no answers to import.`);
      const outcomes: { question: string; id?: string | undefined; reason?: string | undefined }[] =
        [...left];
      await withClient(context, ROLES, async (client) => {
        for (let at = 0; at < rows.length; at += ANSWERS_PER_IMPORT) {
          const some = rows.slice(at, at + ANSWERS_PER_IMPORT);
          const reply = await client.call(
            ImportAnswers,
            { by, file: basename(path), rows: some },
            DECISION_MS,
          );
          outcomes.push(...some.map(({ question }, index) => ({ question, ...reply.rows[index] })));
        }
      });
      for (const outcome of outcomes.filter(({ reason }) => context.json || reason))
        show(
          context,
          outcome,
          () => `Left out: ${clip(oneLine(outcome.question), 90)}\n    ${outcome.reason}`,
        );
      const kept = outcomes.filter(({ id }) => id).length;
      note(`Kept ${kept} of ${plural(outcomes.length, "answer")} in the name of ${by}.`);
    });
}
