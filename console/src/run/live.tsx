import type { Step, TraceEntry } from "#contracts";
import { Badge, Section, Status, VerdictBadge } from "../parts/basics.tsx";
import { Paged } from "../parts/paged.tsx";
import { linkTo } from "../router.ts";
import { clock, t } from "../words/index.ts";
import { callsIn, verdictsIn, type Activity } from "./activity.ts";

const CALLS_SHOWN = 12;
const DRAFT_CHARS = 2_000;
const CALL_TONES = { open: "busy", done: "plain", failed: "bad", refused: "warn" } as const;

export const Plan = ({ steps = [] }: { steps: readonly Step[] | undefined }) =>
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
            <Status status={status} />
          </li>
        ))}
      </ol>
    </Section>
  ) : null;

/** A run that has no result yet. */
export function Live({ activity, plan }: { activity: Activity; plan: readonly Step[] | undefined }) {
  const { trace, draft } = activity;
  const verdicts = verdictsIn(trace);
  const calls = callsIn(trace);
  return (
    <div class="split even">
      <div class="stack loose">
        <Plan steps={plan} />
        <Section title={t.live.findings}>
          {verdicts.length === 0 && <p class="soft">{t.live.noFindings}</p>}
          <ul class="list" aria-live="polite">
            {verdicts.map(({ claim, verdict, reason }) => (
              <li key={claim} class="arrives">
                <div class="grow">
                  <p>{claim}</p>
                  <p class="soft small">{reason}</p>
                </div>
                <VerdictBadge verdict={verdict} />
              </li>
            ))}
          </ul>
        </Section>
        {draft.length > 0 && (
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
