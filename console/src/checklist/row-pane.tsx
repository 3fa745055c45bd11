// The selected row: its answer, over the evidence in its source.
import { useState } from "preact/hooks";
import { briefOf, keyOfQuote } from "#exports";
import { Notice, type Parent } from "../parts/basics.tsx";
import { linkTo } from "../router.ts";
import { placeOf, Quote } from "../run/evidence-pane.tsx";
import { ResultNotes } from "../run/result-notes.tsx";
import { t } from "../words/index.ts";
import type { Row } from "./rows.ts";

/** Children are the reviewer's buttons. */
export function RowPane({ row: { id, ref, question, result }, children }: Parent & { row: Row }) {
  const [shown, show] = useState(0);
  const { short, findings = [], conflicts = [], gaps = [] } = result ?? {};
  const isBasis = ({ id = "" }: { id?: string | undefined }) =>
    Number(short?.findings.includes(id) ?? 0);
  const cited = [
    ...findings.toSorted((a, b) => isBasis(b) - isBasis(a)).flatMap(({ evidence }) => evidence),
    ...conflicts.map(({ against }) => against),
    ...(short?.nearest ?? []),
  ];
  // The other side of a conflict is often a finding too.
  const quotes = [...new Map(cited.map((one) => [keyOfQuote(one), one])).values()];
  const quote = quotes[shown] ?? quotes[0];
  const conflict = conflicts[0]?.reason;
  const doubt = short?.review
    ? short.reason
    : !conflict && findings.length === 0 && gaps[0]?.reason;
  const warning = [doubt, conflict].flatMap((one) => (one ? t.reason(one) : [])).join(" ");
  return (
    <section class="pane chosen-row" aria-label={t.checklist.selected}>
      <header class="stack tight">
        <h2>
          {ref && <span class="ref">{ref}</span>}
          {question}
        </h2>
        {result && (
          <p class="said">
            {short?.value
              ? briefOf(result, t)
              : findings.map(({ claim }) => claim).join(" ") || briefOf(result, t)}
          </p>
        )}
        {warning && !result?.approval && <Notice tone="warn">{warning}</Notice>}
        {result && <ResultNotes result={result} />}
        <div class="row">
          {children}
          <span class="grow" />
          <a href={linkTo(`runs/${id}`)}>{t.check.seeRun}</a>
        </div>
      </header>
      {quotes.length > 0 && (
        <div class="tabs" role="group" aria-label={t.heading.references}>
          {quotes.map((one, index) => (
            <button
              key={index}
              class="chip"
              aria-pressed={one === quote}
              onClick={() => show(index)}
            >
              <span class="clip">{placeOf(one)}</span>
            </button>
          ))}
        </div>
      )}
      {quote ? (
        <Quote key={JSON.stringify(quote)} evidence={quote} />
      ) : (
        <Notice tone={result ? "plain" : "busy"}>
          {result ? t.source.uncited : `${t.checklist.unanswered} ${t.live.leave}`}
        </Notice>
      )}
    </section>
  );
}
