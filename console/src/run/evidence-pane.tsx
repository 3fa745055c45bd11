import { useLayoutEffect, useRef } from "preact/hooks";
import type { Evidence, Finding } from "#contracts";
import { quoteToRead } from "#exports";
import { api, type Ruling } from "../api.ts";
import { useLoad } from "../hooks.ts";
import { Field, Icon, Notice, VerdictBadge } from "../parts/basics.tsx";
import { Decision } from "../parts/forms.tsx";
import { ReasonField } from "../parts/review-choice.tsx";
import { route } from "../router.ts";
import { useRole } from "../session.ts";
import { useStore } from "../store.ts";
import { moment, t } from "../words/index.ts";
import type { Citation, Exhibit } from "./exhibits.ts";
import { LoneQuote, SourceText } from "./source-text.tsx";

const RULINGS = ["supported", "partial", "contradicted", "unsupported"] as const;

export type OnOverrule = (ruling: Ruling) => Promise<unknown>;

interface Props {
  readonly exhibit: Exhibit;
  readonly citation: Citation | undefined;
  /** What a derived finding rests on. */
  readonly premises?: readonly Exhibit[];
  /** Whether the reader opened it. Otherwise it is only shown where there is room to spare. */
  readonly chosen: boolean;
  readonly linkOf: (key?: string) => string;
  /** A check's verdicts cannot be overruled. */
  readonly onOverrule: OnOverrule | undefined;
}

export const placeOf = ({ source, page }: Evidence) =>
  page ? `${source}, ${t.page(page)}` : source;

export const Reasons = ({ finding: { reason, reviewed } }: { finding: Finding }) => (
  <p class="soft small">
    {reviewed ? reason : t.reason(reason)}{" "}
    {reviewed && t.decidedBy(reviewed.by, moment(reviewed.at), t.verdict[reviewed.criticVerdict])}
  </p>
);

export function EvidencePane(props: Props) {
  const { exhibit, citation, premises = [], chosen, linkOf, onOverrule } = props;
  const { finding, conflict, citations } = exhibit;
  const mayOverrule = useRole("reviewer");
  const { visit } = useStore(route);
  const pane = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    if (!chosen) return undefined;
    const opener = document.activeElement;
    pane.current?.focus({ preventScroll: true });
    // On the document, since a button that held the focus may have gone.
    const closeOnEscape = ({ key }: KeyboardEvent) => {
      if (key === "Escape" && !document.querySelector("dialog")) location.replace(linkOf());
    };
    document.addEventListener("keydown", closeOnEscape);
    return () => {
      document.removeEventListener("keydown", closeOnEscape);
      const lost =
        document.activeElement === document.body || pane.current?.contains(document.activeElement);
      if (lost && opener instanceof HTMLElement) opener.focus({ preventScroll: true });
    };
  }, [chosen, exhibit.key]);

  return (
    <aside
      ref={pane}
      class={`pane ${chosen ? "chosen" : ""}`}
      aria-label={t.source.title}
      tabIndex={-1}
    >
      <header class="stack tight">
        <div class="row">
          {finding ? <VerdictBadge verdict={finding.verdict} /> : <b>{t.heading.conflicts}</b>}
          <span class="grow" />
          {finding && mayOverrule && onOverrule && (
            <Overrule finding={finding} onOverrule={onOverrule} />
          )}
          <a class="button icon closer" href={linkOf()} aria-label={t.close}>
            <Icon name="close" />
          </a>
        </div>
        {finding ? (
          <Reasons finding={finding} />
        ) : (
          <p class="soft">{t.reason(conflict?.reason ?? "")}</p>
        )}
        {premises.length > 0 && (
          <>
            <b class="small">{t.report.restsOn}</b>
            <ul class="premises small">
              {premises.map(({ key, claim }) => (
                <li key={key}>
                  <a href={linkOf(key)}>{claim}</a>
                </li>
              ))}
            </ul>
          </>
        )}
      </header>
      <nav class="tabs" aria-label={t.heading.references}>
        {citations.map(({ key, number, evidence }) => (
          <a key={key} href={linkOf(key)} aria-current={key === citation?.key}>
            <span class="marker">{number}</span>
            <span class="clip">{evidence.source}</span>
            {evidence.page && <span class="soft">{t.page(evidence.page)}</span>}
          </a>
        ))}
      </nav>
      {citation ? (
        <Quote key={JSON.stringify(citation.evidence)} evidence={citation.evidence} visit={visit} />
      ) : (
        <Notice tone="plain">{t.source.uncited}</Notice>
      )}
    </aside>
  );
}

/** With each new `visit`, the source is opened at the quote again. */
export function Quote({ evidence, visit }: { evidence: Evidence; visit?: number }) {
  const { source, snapshot, supplied, start, end } = evidence;
  // The quote is worth showing even when its standing cannot be had.
  const { value } = useLoad(async () => (supplied ? undefined : api.standing([evidence])), []);
  const { state, now } = value?.standings[0] ?? {};
  if (evidence.purged) return <Notice tone="warn">{t.source.purged}</Notice>;
  return (
    <>
      {(state === "changed" || state === "removed") && (
        <Notice tone="warn">
          <span>
            {t.source[state]}{" "}
            {now && (
              <>
                {t.source.now} <q>{quoteToRead(now)}</q>
              </>
            )}
          </span>
        </Notice>
      )}
      <Setting evidence={evidence} />
      {supplied ? (
        <LoneQuote evidence={evidence} why={t.source.supplied} />
      ) : (
        <SourceText key={visit} source={source} snapshot={snapshot} evidence={evidence} />
      )}
      <footer class="meta">
        <span>{t.characters(start, end)}</span>
        <code class="clip" title={snapshot}>
          {snapshot}
        </code>
      </footer>
    </>
  );
}

/** Where in its document a quote stands, and whether it may be misread. */
function Setting({ evidence: { section = [], cell, ocr } }: { evidence: Evidence }) {
  const words = t.source.setting;
  const facts = [
    [words.section, section],
    [words.table, cell?.caption ? [cell.caption] : []],
    [words.row, cell?.rowHeaders ?? []],
    [words.column, cell?.columnHeaders ?? []],
    [words.cell, cell ? [cell.value] : []],
  ] as const;
  const given = facts.filter(([, parts]) => parts.length > 0);
  return (
    <>
      {given.length > 0 && (
        <dl class="setting">
          {given.map(([label, parts]) => (
            <div key={label}>
              <dt>{label}</dt>
              <dd title={parts.join(" › ")}>{parts.join(" › ")}</dd>
            </div>
          ))}
        </dl>
      )}
      {ocr && <Notice tone="plain">{t.source.ocr}</Notice>}
    </>
  );
}

function Overrule({ finding, onOverrule }: { finding: Finding; onOverrule: OnOverrule }) {
  const usual = finding.verdict === "supported" ? "unsupported" : "supported";
  return (
    <Decision
      label={t.run.overrule}
      title={t.run.overruleTitle}
      confirm={t.run.record}
      onConfirm={(fields) =>
        onOverrule({
          // Two cells of a table may make the same claim of different documents.
          finding: finding.id,
          claim: finding.claim,
          verdict: RULINGS.find((verdict) => verdict === fields("verdict")) ?? usual,
          reason: fields("reason"),
        })
      }
    >
      <blockquote>{finding.claim}</blockquote>
      <Field label={t.run.yourVerdict}>
        <select name="verdict">
          {RULINGS.map((verdict) => (
            <option key={verdict} value={verdict} selected={verdict === usual}>
              {t.verdict[verdict]}
            </option>
          ))}
        </select>
      </Field>
      <ReasonField />
    </Decision>
  );
}
