import { useEffect } from "preact/hooks";
import { allReviews } from "../api.ts";
import { useLoad } from "../hooks.ts";
import { Notice, Progress, Section, Status } from "../parts/basics.tsx";
import { linkTo } from "../router.ts";
import { Paused, type Unfinished } from "../run/live.tsx";
import { useRole } from "../session.ts";
import { t } from "../words/index.ts";

/** A report that has no result yet: each section's questions and cells, as they end. */
export function ReportProgress({ run, head, onChanged }: Unfinished) {
  const { plan = [] } = run;
  const mayReview = useRole("reviewer");
  // One list says which steps wait for a person, where their trails would take a call each.
  const reviews = useLoad(async () => (mayReview ? allReviews() : []), []);
  useEffect(reviews.reload, [run]);
  const paused = plan.filter(({ id }) => reviews.value?.some((review) => review.id === id));
  const ended = plan.filter(({ status }) => status !== "running").length;
  const stage = plan.length === 0 ? "planning" : ended < plan.length ? "researching" : "writing";
  return (
    <>
      {head(paused.length > 0)}
      {paused.map((step) => (
        <Paused key={step.id} id={step.id} step={step} onDecided={onChanged} />
      ))}
      <Notice tone="busy">
        {t.report[stage]} {t.live.leave}
      </Notice>
      {plan.length > 0 && (
        <Progress label={t.checklist.finished} done={ended} total={plan.length} />
      )}
      {/* A step's reason is its section's heading. */}
      {[...Map.groupBy(plan, ({ reason }) => reason)].map(([heading, steps]) => (
        <Section key={heading} title={heading}>
          <ol class="list compact">
            {steps.map((step) => (
              <li key={step.id}>
                <a class="grow clamp" href={linkTo(`runs/${step.id}`)}>
                  {step.question}
                </a>
                <Status status={paused.includes(step) ? "paused" : step.status} />
              </li>
            ))}
          </ol>
        </Section>
      ))}
    </>
  );
}
