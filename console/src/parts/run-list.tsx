import type { RunSummary } from "#contracts";
import { linkTo } from "../router.ts";
import { dollars, number, t } from "../words/index.ts";
import { Badge, Icon, Status, Time } from "./basics.tsx";

export const RunList = ({ runs }: { runs: readonly RunSummary[] }) => (
  <ul class="list runs" aria-label={t.nav.runs}>
    {runs.map(
      ({
        id,
        ref,
        question,
        status,
        kind,
        batch,
        label,
        acceptedAt,
        cost,
        rows,
        runKind,
        changedSources,
      }) => (
        <li key={id}>
          <div class="grow">
            <a class="clamp" href={linkTo(`${rows ? "checklists" : "runs"}/${id}`)}>
              {ref && <span class="ref">{ref}</span>}
              {question}
            </a>
            <p class="meta">
              <Time at={acceptedAt} />
              {runKind === "report" && <span>{t.nav.report}</span>}
              {rows && (
                <span>{t.outOf(number(rows.ended), t.checklist.questions(rows.total))}</span>
              )}
              {batch && (
                <a href={linkTo(`checklists/${batch}`)}>
                  <Icon name="list" />
                  {label ?? t.heading.checklist}
                </a>
              )}
            </p>
          </div>
          {changedSources && <Badge tone="warn">{t.checklist.changed}</Badge>}
          {cost.usd > 0 && <span class="soft figure">{dollars(cost.usd)}</span>}
          <Status status={status} kind={kind} />
        </li>
      ),
    )}
  </ul>
);
