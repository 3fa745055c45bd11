import type { Memory } from "#contracts";
import { allReviews, api } from "../api.ts";
import { useAction, useLoad, useRunChanges } from "../hooks.ts";
import { Await, Badge, Empty, Failure, PageHead, Section, Time } from "../parts/basics.tsx";
import { Paged } from "../parts/paged.tsx";
import { ReviewChoice } from "../parts/review-choice.tsx";
import { linkTo } from "../router.ts";
import { useRole } from "../session.ts";
import { dollars, t } from "../words/index.ts";

export function ReviewPage() {
  const loaded = useLoad(allReviews, []);
  useRunChanges(loaded.reload);
  const isOperator = useRole("operator");
  return (
    <>
      <PageHead title={t.nav.review} lead={t.review.lead} />
      <Await of={loaded}>
        {(runs) => (
          <div class="stack">
            {runs.length === 0 && <Empty title={t.review.none}>{t.review.noneNote}</Empty>}
            <Paged items={runs}>
              {(page) =>
                page.map((run) => (
                  <article key={run.id} class="card stack">
                    <h2>
                      <a class="clamp" href={linkTo(`runs/${run.id}`)}>
                        {run.question}
                      </a>
                    </h2>
                    <p class="meta">
                      <Badge tone="warn">{t.review.cause[run.review.cause]}</Badge>
                      <Time at={run.acceptedAt} />
                      <span>{dollars(run.cost.usd)}</span>
                      {run.user && <span>{run.user}</span>}
                    </p>
                    <ReviewChoice run={run} onDecided={loaded.refresh} />
                  </article>
                ))
              }
            </Paged>
          </div>
        )}
      </Await>
      {isOperator && <Quarantine />}
    </>
  );
}

function Quarantine() {
  const { value, error, reload, refresh } = useLoad(api.quarantine, []);
  const action = useAction();
  const decide = ({ id }: Memory, decision: "release" | "discard") => (
    <button
      disabled={action.busy}
      onClick={() => action.run(() => api.reviewMemory(id, decision).then(refresh))}
    >
      {t.review[decision]}
    </button>
  );
  if (!error && !value?.memories.length) return null;
  return (
    <Section title={t.review.quarantine}>
      <p class="soft">{t.review.quarantineNote}</p>
      <Failure error={error} retry={reload} />
      <Failure error={action.error} />
      <ul class="list">
        {value?.memories.map((memory) => (
          <li key={memory.id}>
            <div class="grow">
              <p>{memory.content}</p>
              <p class="soft small">{t.reason(memory.reason ?? "")}</p>
            </div>
            {decide(memory, "release")}
            {decide(memory, "discard")}
          </li>
        ))}
      </ul>
    </Section>
  );
}
