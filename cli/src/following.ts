import { NoResponder } from "#bus";
import type { Client } from "#client";
import { GetLocalMode, GetMode, GetReview, GetRun, type Result, type Review } from "#contracts";
import { CotejoError, invalid, outage, sleep } from "#runtime";
import { commandLine, EXIT, show, type Context } from "./command.ts";
import { renderResult, renderSummary } from "./render.ts";
import type { Settings } from "./settings.ts";
import { note } from "./terminal.ts";

const POLL_MS = 200;

export async function requireProvider(client: Client) {
  const stack = await client.call(GetMode, {});
  if (stack.provider) return stack;
  throw invalid(
    "Agent mode needs ANTHROPIC_API_KEY or ANTHROPIC_BASE_URL where the researcher runs.",
  );
}

/** Names local mode's model and what it will download, and has it start to load. */
export async function announceLocalModel({ answerModel }: Settings, client: Client): Promise<void> {
  const { model, download, problem } = await client
    .call(GetLocalMode, { load: true })
    .catch((error: unknown) => {
      if (!(error instanceof NoResponder)) throw error;
      throw outage("Local mode needs an answerer. Start one with `cotejo serve answerer`.");
    });
  if (problem) throw invalid(problem);
  if (answerModel.origin && answerModel.name !== model)
    throw invalid(
      `COTEJO_ANSWER_MODEL is set here, but the running answerer was started with ${model}.`,
    );
  note(`The model is ${model}.${download ? ` Its first use downloads ${download}.` : ""}`);
}

export function exitWith({ status }: Result): void {
  if (status === "failed" || status === "cancelled") process.exitCode = EXIT.failed;
}

/** The command names the pause, so that pasting it late cannot decide a later one. */
export function howToDecide(context: Context, id: string, { pause, until }: Review): string {
  const approve = commandLine(context, `review approve ${id}${pause ? ` --pause ${pause}` : ""}`);
  return `Run \`${approve}\` or \`reject\` by ${until}, or it finishes as partial.`;
}

function unlessDecided(error: unknown): undefined {
  if (!(error instanceof CotejoError && error.code === "conflict")) throw error;
}

/** Stays until a run finishes or pauses, since this command may be what runs its services. */
export async function follow(context: Context, client: Client, id: string): Promise<void> {
  for (;;) {
    const { result, ...summary } = await client.call(GetRun, { id });
    if (result) exitWith(result);
    if (result) return show(context, result, renderResult);
    const paused =
      summary.status === "paused" && (await client.call(GetReview, { id }).catch(unlessDecided));
    if (paused) {
      show(context, summary, renderSummary);
      return note(
        `  paused: ${paused.review.reason}\n  ${howToDecide(context, id, paused.review)}`,
      );
    }
    await sleep(POLL_MS, context.signal);
  }
}

/** Every item of a call that is paged by `skip`. */
export async function* paged<Item>(page: (skip: number) => Promise<Item[]>): AsyncGenerator<Item> {
  for (let skip = 0, items = await page(0); items.length > 0; items = await page(skip)) {
    skip += items.length;
    yield* items;
  }
}
