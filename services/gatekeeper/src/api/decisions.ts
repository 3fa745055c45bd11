// People's decisions on answers, and the approved answers that come of them.
import {
  DecideAnswer,
  DescribeScope,
  fittingInMessage,
  GiveApprovedAnswer,
  ImportAnswers,
  limitsOf,
  ListAnswers,
  MAX_HITS,
  SearchPassages,
  WithdrawAnswer,
  type Assignment,
  type BodyOf,
  type Evidence,
  type Quote,
  type Scope,
} from "#contracts";
import { clip, CotejoError, digest, invalid, type Stop } from "#runtime";
import { evidenceAt, findQuote } from "#search";
import { anyRejected, wholeOf } from "../dispatch/decisions.ts";
import type { Gatekeeper } from "../dispatch/runs.ts";
import type { Run } from "../kinds/table.ts";
import { resultFor } from "../machine/access.ts";
import { forMessage } from "../machine/result.ts";
import { LIBRARY_MS } from "../reruns/rerun.ts";
import { quotedBy, typedAnswer } from "../research/approval.ts";
import { answerKeyOf, answerKeyOfRun, inFormOf } from "../research/approved-answers.ts";
import { scopeOf } from "../research/question.ts";
import { withMovedQuotes } from "../research/reuse.ts";
import { accessOf } from "../run/run.ts";
import { answersWithin, mayBeGiven } from "./limits.ts";

const PAGE = 50;
const CANDIDATES = 5;
const MARKED_DOCUMENTS = 200;

/** The approved answers that a run may be given, newest first. Its researcher checks their sources. */
export async function approvedFor(
  { store }: Gatekeeper,
  run: Run,
): Promise<Assignment["approved"]> {
  const key = run.kind === "research" && run.round === 0 && answerKeyOfRun(run);
  if (!key) return undefined;
  const stored = await store.answers.withKey(run.tenant, key, CANDIDATES);
  const found = stored
    .filter((one) => mayBeGiven(one, accessOf(run.request)))
    .map(({ id, answer, documents }) => ({
      id,
      evidence: answer?.findings.flatMap(({ evidence }) => evidence) ?? [],
      documents: documents && [...documents],
    }));
  return fittingInMessage(found);
}

export function serveDecisions(gatekeeper: Gatekeeper): Stop[] {
  const { bus, store, runs, clock } = gatekeeper;

  async function locate(tenant: string, scope: Scope, { quote, source }: Quote): Promise<Evidence> {
    const search = { scope, query: quote, limit: MAX_HITS, lexical: true };
    const { passages } = await bus.call(SearchPassages, tenant, search, LIBRARY_MS);
    const places = passages.flatMap((passage) => {
      const isNamed = !source || `/${passage.source}`.endsWith(`/${source}`);
      const range = isNamed && findQuote(passage.text, quote);
      return range ? [evidenceAt(passage, passage.text, range)] : [];
    });
    const [first] = places;
    const words = `"${clip(quote, 80)}"`;
    if (!first)
      throw invalid(
        `${words} was not found in ${source ?? "the documents"}. Copy it exactly, from one paragraph.`,
      );
    const sources = new Set(places.map((place) => place.source));
    if (new Set(places.map((place) => place.snapshot)).size === 1 || sources.size === 1)
      return first;
    throw invalid(`${words} is in ${[...sources].slice(0, 5).join(" and in ")}. Name its source.`);
  }

  const locateAll = (tenant: string, scope: Scope, quotes: readonly Quote[] = []) =>
    Promise.all(quotes.map((quote) => locate(tenant, scope, quote)));

  async function importRow(
    tenant: string,
    { by, file }: BodyOf<typeof ImportAnswers>,
    row: BodyOf<typeof ImportAnswers>["rows"][number],
  ) {
    const { question, comment } = row;
    const key = answerKeyOf(question);
    if (!key) throw invalid("The question does not stand by itself.");
    const [id, revision] = [`import-${digest([key]).slice(0, 20)}`, clock.now()];
    const signed = { by, at: new Date(revision).toISOString() };
    const quoted = await locateAll(tenant, undefined, row.quotes);
    const findings = quoted.map((quote, index) => quotedBy(signed, quote, `f${index + 1}`));
    const approval = {
      ...signed,
      kind: quoted.length > 0 ? "edited" : "own",
      comment,
      file,
    } as const;
    const answer = { id, question, short: typedAnswer(row.answer, findings), findings, approval };
    await store.answers.put({ tenant, id, revision, key, answer });
    return { id };
  }

  return [
    bus.serve(DecideAnswer, async (decision, tenant, access) => {
      const address = { tenant, runId: decision.id };
      await runs.checkAccess(address, access);
      const before = await runs.get(address);
      if (before.kind !== "research")
        throw invalid(
          `Run ${before.id} is a ${before.kind}. Name a question, or a row of a batch.`,
        );
      const scope = scopeOf(before);
      const quoted = await locateAll(tenant, scope, decision.quotes);
      const { marks = [] } = await bus.call(
        DescribeScope,
        tenant,
        { scope, withMarks: true },
        LIBRARY_MS,
      );
      const documents = marks.filter((_, index) => index % 2 === 1).slice(0, MARKED_DOCUMENTS);
      const whole = await wholeOf(store, before);
      const { run } = await runs.send(address, {
        type: "decideAnswer",
        decision,
        whole,
        quoted,
        documents,
      });
      return run.result
        ? resultFor(run, forMessage(run, run.result), access)
        : Promise.reject(new Error("No result was stored."));
    }),

    bus.serve(GiveApprovedAnswer, async ({ runId, fence, answer: id, moved }, tenant) => {
      const address = { tenant, runId };
      const [run, stored] = await Promise.all([runs.peek(address), store.answers.get(tenant, id)]);
      const formed =
        run.kind === "research" && stored?.answer && inFormOf(run.request, stored.answer);
      const answer = formed && withMovedQuotes(formed, moved);
      if (!answer || (await anyRejected(store, tenant, answer.findings, answer.approval.at)))
        return { given: false };
      await runs.send(address, { type: "giveApproved", fence, answer });
      return { given: true };
    }),

    bus.serve(ListAnswers, async ({ skip }, tenant, access) => {
      const stored =
        access && limitsOf(access)
          ? (await answersWithin(gatekeeper, tenant, access)).slice(skip, skip + PAGE)
          : await store.answers.list(tenant, { skip, limit: PAGE });
      return { answers: fittingInMessage(stored.flatMap(({ answer }) => answer ?? [])) };
    }),

    bus.serve(WithdrawAnswer, async ({ id }, tenant) => {
      const stored = await store.answers.get(tenant, id);
      if (!stored) throw new CotejoError("not_found", `There is no approved answer ${id}.`);
      await store.answers.put({ tenant, id, revision: stored.revision + 0.5 });
      return {};
    }),

    bus.serve(ImportAnswers, async (request, tenant) => {
      const rows = [];
      for (const row of request.rows) {
        const outcome = await importRow(tenant, request, row).catch((error: unknown) => {
          if (error instanceof CotejoError && error.code === "invalid")
            return { reason: error.message };
          throw error;
        });
        rows.push(outcome);
      }
      return { rows };
    }),
  ];
}
