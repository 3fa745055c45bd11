// Prints a check's verdicts as they come.
import type { Client } from "#client";
import type { Verdict as VerdictName } from "#contracts";
import { oneLine, plural } from "#runtime";
import { EXIT, type Context } from "../command.ts";
import { dollars } from "../render.ts";
import { note, print, printJson } from "../terminal.ts";
import { checkRows, type CheckOptions, type Verdict } from "./batches.ts";
import type { Input } from "./input.ts";
import { renderTally, renderVerdict } from "./render.ts";

/** A gate must tell a claim that failed from one that could not be checked, whatever the cause. */
export const UNCHECKED = 2;
const PROGRESS_MS = 2_000;

interface Options {
  readonly isReport: boolean;
  readonly failOnUncited?: boolean;
  readonly findSources?: boolean;
  readonly verbose?: boolean;
}

/** Returns the exit code. */
export async function showVerdicts(
  { json }: Context,
  client: Client,
  { path, rows, texts = [] }: Input,
  request: CheckOptions,
  { isReport, failOnUncited, findSources, verbose }: Options,
): Promise<number> {
  // A report that cites nothing must not pass for one that was checked.
  const cites = rows.some(({ settled }) => settled?.verdict !== "uncited");
  const lenient = isReport && cites && !failOnUncited && !findSources;
  const tally = new Map<VerdictName, number>();
  let [done, failed, spentUsd, shownAt] = [0, false, 0, Date.now()];
  const onResult: CheckOptions["onResult"] = ({ cost }) => void (spentUsd += cost.usd);

  const waiting: Verdict[] = [];
  let [ended, passed] = [0, 0];
  /** A text that claims nothing ends as soon as the one before it has. */
  function endTexts() {
    for (
      let text = texts[ended];
      text && text.rows.length <= waiting.length;
      text = texts[++ended]
    ) {
      const result = text.resultOf(waiting.splice(0, text.rows.length));
      passed += Number(result.passed);
      if (json) printJson(result);
    }
  }

  endTexts();
  for await (const { row, verdict: one } of checkRows(client, rows, { ...request, onResult })) {
    const { verdict } = one;
    const level =
      verdict === "supported" ? "ok" : verdict === "uncited" && lenient ? "warning" : "error";
    failed ||= level === "error";
    tally.set(verdict, (tally.get(verdict) ?? 0) + 1);
    const where =
      [path, row.line].filter(Boolean).join(":") + (isReport ? "" : `: ${oneLine(String(row.id))}`);
    if (texts.length > 0) waiting.push(one);
    else if (json) printJson({ id: row.id, line: row.line, ...one });
    if (!json && (level !== "ok" || verbose)) print(renderVerdict(where, level, one));
    endTexts();
    if (json && row.settled?.verdict === "not_checked") note(`cotejo: ${one.reason}`);
    if (++done < rows.length && Date.now() - shownAt > PROGRESS_MS) {
      shownAt = Date.now();
      note(`  ${done}/${rows.length} checked`);
    }
  }
  const ofTexts = texts.length > 0 ? `${passed} of ${plural(texts.length, "text")} passed. ` : "";
  const cost = request.mode === "agent" ? ` It cost ${dollars(spentUsd)}.` : "";
  (json ? note : print)(ofTexts + renderTally(tally) + cost);
  return tally.has("not_checked") ? UNCHECKED : failed ? EXIT.failed : EXIT.ok;
}
