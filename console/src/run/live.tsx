import type { ComponentChildren } from "preact";
import { useEffect, useRef } from "preact/hooks";
import type { Step, TraceEntry } from "#contracts";
import { api, traceOf, type Run } from "../api.ts";
import { useLoad } from "../hooks.ts";
import { Badge, Notice, Section, Status, VerdictBadge } from "../parts/basics.tsx";
import { Paged } from "../parts/paged.tsx";
import { ReviewChoice } from "../parts/review-choice.tsx";
import { linkTo } from "../router.ts";
import { useRole } from "../session.ts";
import { clock, t } from "../words/index.ts";
import { callsIn, pausedAt, verdictsIn, type Activity } from "./activity.ts";
import { LastDecision } from "./result-notes.tsx";

const CALLS_SHOWN = 12;
const DRAFT_CHARS = 2_000;
const CALL_TONES = {
  open: "busy",
  done: "plain",
  failed: "bad",
  refused: "warn",
  asked: "warn",
} as const;

/** A progress message is for a log, and in English. Its step is enough to say what goes on. */
const doing = (step = "") => new Map(Object.entries(t.live.steps)).get(step) ?? t.working;

interface Pause {
  readonly id: string;
  readonly at: string;
}

interface PlanProps {
  readonly steps: readonly Step[] | undefined;
  readonly pauses?: readonly Pause[];
}

export const Plan = ({ steps = [], pauses = [] }: PlanProps) =>
  steps.length > 0 ? (
    <Section title={t.heading.plan}>
      <ol class="list">
        {steps.map(({ id, question, reason, after, status, passed, rejected }) => (
          <li key={id} class={after ? "follows" : ""}>
            <div class="grow">
              <a href={linkTo(`runs/${id}`)}>{question}</a>
              <p class="soft small">
                {reason} {status !== "running" && `(${t.tally(passed, rejected)})`}
              </p>
            </div>
            <Status status={pauses.some((pause) => pause.id === id) ? "paused" : status} />
          </li>
        ))}
      </ol>
    </Section>
  ) : null;

export interface Unfinished {
  readonly run: Run;
  /** The page's head, which is told whether the run or one of its steps waits for a person. */
  readonly head: (isPaused: boolean) => ComponentChildren;
  readonly onChanged: () => Promise<void>;
}

/** A run that has no result yet. */
export function Live({ run, activity, head, onChanged }: Unfinished & { activity: Activity }) {
  const { plan = [] } = run;
  const { trace, now } = activity;
  const draft = activity.draft.filter(({ reply }) => reply === activity.draft.at(-1)?.reply);
  // Each step is a run of its own, and keeps its own trail.
  const latest = useRef(plan);
  latest.current = plan;
  const steps = useLoad(
    () => Promise.all(latest.current.map(async ({ id }) => ({ id, trace: await traceOf(id) }))),
    [],
  );
  useEffect(steps.reload, [run]);

  const entries = [...trace, ...(steps.value ?? []).flatMap((step) => step.trace)].sort((a, b) =>
    a.at.localeCompare(b.at),
  );
  const verdicts = verdictsIn(entries);
  const calls = callsIn(entries);
  const pauses = [{ id: run.id, trace }, ...(steps.value ?? [])].flatMap((one) => {
    const at = pausedAt(one.trace);
    return at ? { id: one.id, at } : [];
  });
  return (
    <>
      {head(pauses.length > 0)}
      <LastDecision trace={entries} />
      {pauses.map(({ id, at }) => (
        <Paused
          key={`${id} ${at}`}
          id={id}
          step={plan.find((step) => step.id === id)}
          onDecided={onChanged}
        />
      ))}
      {pauses.length === 0 && (
        <Notice tone="busy">
          <span class="clamp">
            {now?.step === "waiting" ? t.reason(now.message) : doing(now?.step)} {t.live.leave}
          </span>
        </Notice>
      )}
      <div class="split even">
        <div class="stack loose">
          <Plan steps={plan} pauses={pauses} />
          <Section title={t.live.findings}>
            {verdicts.length === 0 && <p class="soft">{t.live.noFindings}</p>}
            <ul class="list" aria-live="polite">
              {verdicts.map(({ claim, verdict, reason }) => (
                <li key={claim} class="arrives">
                  <div class="grow">
                    <p>{claim}</p>
                    <p class="soft small">{t.reason(reason)}</p>
                  </div>
                  <VerdictBadge verdict={verdict} />
                </li>
              ))}
            </ul>
          </Section>
          {draft.length > 0 && pauses.length === 0 && (
            <section class="draft" aria-label={t.live.draft}>
              <p class="row">
                <Badge tone="warn">{t.live.draft}</Badge>
                <span class="soft small">{t.live.draftNote}</span>
              </p>
              {draft.map(({ block, tool, text }) => (
                <pre key={block}>
                  {tool && <b>{tool} </b>}
                  {text.slice(-DRAFT_CHARS)}
                </pre>
              ))}
            </section>
          )}
        </div>
        <Section title={t.live.calls}>
          {calls.length === 0 && <p class="soft">{t.live.noCalls}</p>}
          <ol class="list compact">
            {calls.slice(-CALLS_SHOWN).map(({ at, call, state }, index) => (
              <li key={index}>
                <time class="soft figure">{clock(at)}</time>
                <span class="grow clamp">{call}</span>
                <Badge tone={CALL_TONES[state]}>{t.live.call[state]}</Badge>
              </li>
            ))}
          </ol>
          <Trail trace={trace} />
        </Section>
      </div>
    </>
  );
}

export const Trail = ({ trace }: { trace: readonly TraceEntry[] }) => (
  <details>
    <summary>{t.live.trail(trace.length)}</summary>
    <div class="stack">
      <Paged items={trace}>
        {(page) => (
          <ol class="list compact trail">
            {page.map(({ at, type, summary }, index) => (
              <li key={index}>
                <time class="soft figure">{clock(at)}</time>
                <b>{type}</b>
                <span class="grow">{summary}</span>
              </li>
            ))}
          </ol>
        )}
      </Paged>
    </div>
  </details>
);

export function Paused(props: {
  id: string;
  step: Step | undefined;
  onDecided: () => Promise<void>;
}) {
  const { id, step, onDecided } = props;
  const mayReview = useRole("reviewer");
  const { value } = useLoad(async () => (mayReview ? api.review(id) : undefined), [id]);
  return (
    <Notice tone="warn">
      <div class="stack tight">
        {step && <b>{step.question}</b>}
        {value ? <ReviewChoice run={value} onDecided={onDecided} /> : <p>{t.live.paused}</p>}
      </div>
    </Notice>
  );
}
