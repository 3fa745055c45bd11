import { useMemo } from "preact/hooks";
import type { Result, Statement } from "#contracts";
import { plainText, quoteToRead, shortWords, withoutMarkers } from "#exports";
import { Message, Notice, Section, VerdictBadge, type Parent } from "../parts/basics.tsx";
import { Paged } from "../parts/paged.tsx";
import { ReportBody } from "../report/body.tsx";
import { linkTo } from "../router.ts";
import { moment, t } from "../words/index.ts";
import { EvidencePane, placeOf, Reasons, type OnOverrule } from "./evidence-pane.tsx";
import { exhibitsOf, shownBy, type Citation, type Exhibit } from "./exhibits.ts";

interface Props extends Parent {
  readonly result: Result;
  /** The key of the exhibit or the citation that is open. */
  readonly show: string | null;
  readonly onOverrule: OnOverrule;
}

/** The answer beside its evidence. Children follow the answer, in its column. */
export function ResultView({ result, show, onOverrule, children }: Props) {
  const { answer, claims, conflicts, rejected } = useMemo(() => exhibitsOf(result), [result]);
  const all: Exhibit[] = [...answer, ...claims, ...conflicts, ...rejected];
  const chosen = shownBy(show, all);
  const open = show ? chosen?.exhibit : all[0];
  const citation = chosen?.citation ?? open?.citations[0];
  const short = result.short && shortWords(result.short, t);
  // A report's gaps also name its failed sentences, which have a list of their own here.
  const gaps = result.gaps.filter(
    ({ reason }) => !result.sections || !rejected.some(({ claim }) => reason.startsWith(claim)),
  );
  const linkOf = (key?: string) => linkTo(`runs/${result.id}`, { show: key });

  const markers = (citations: readonly Citation[]) =>
    citations.map(({ key, number, evidence }) => (
      <a key={key} class="marker" href={linkOf(key)} title={placeOf(evidence)} tabIndex={-1}>
        {number}
      </a>
    ));
  const sentence = (exhibit: Exhibit) => (
    <span key={exhibit.key}>
      <a class="sentence" href={linkOf(exhibit.key)} aria-current={exhibit === open}>
        {withoutMarkers(result.claims ? exhibit.claim : plainText(exhibit.claim))}
      </a>
      {markers(exhibit.citations)}{" "}
    </span>
  );
  const resting = (ids: readonly string[] = []) =>
    [...answer, ...rejected].filter(({ finding }) => ids.includes(finding.id ?? ""));
  function statement({ text, findings }: Statement) {
    const exhibits = resting(findings);
    const quotes = new Map(exhibits.flatMap((one) => one.citations).map((c) => [c.number, c]));
    return (
      <span key={String(findings)}>
        <a
          class="sentence"
          href={linkOf(exhibits[0]?.key)}
          aria-current={exhibits.some((one) => one === open)}
        >
          {withoutMarkers(text)}
        </a>
        {markers([...quotes.values()].sort((a, b) => a.number - b.number))}{" "}
      </span>
    );
  }
  const judged = (exhibit: (typeof rejected)[number], id?: string) => (
    <li key={exhibit.key}>
      <div class="grow">
        <p>
          {id && <span class="ref">{id}</span>}
          {sentence(exhibit)}
        </p>
        <Reasons finding={exhibit.finding} />
      </div>
      <VerdictBadge verdict={exhibit.finding.verdict} />
    </li>
  );

  return (
    <div class={open ? "split" : ""}>
      <div class="stack loose">
        {show && !chosen && <Notice tone="warn">{t.run.quoteGone}</Notice>}
        {result.reused && (
          <Notice tone="plain">
            <span>{t.run.reused(moment(result.reused.finishedAt))}</span>
            <a href={linkTo(`runs/${result.reused.from}`)}>{t.run.original}</a>
          </Notice>
        )}
        {result.sections ? (
          <ReportBody result={result} cite={statement} />
        ) : result.claims ? (
          <Section title={t.heading.claims}>
            <Paged items={claims}>
              {(page) => <ul class="list">{page.map((one) => judged(one, one.finding.id))}</ul>}
            </Paged>
          </Section>
        ) : (
          <Section title={t.heading.answer}>
            {short && (
              <p class="answer">
                <b>{short.answer}</b>
              </p>
            )}
            {short?.note && (
              <Notice tone={result.short?.review ? "warn" : "plain"}>
                <span>{short.note}</span>
              </Notice>
            )}
            <p class="answer">
              {answer.length > 0 ? answer.map(sentence) : t.reason(result.answer)}
            </p>
            <p class="soft small">
              {answer.length > 0 && `${t.run.hint} `}
              {t.heading.confidence}: <b>{t.level[result.confidence.level]}</b>.{" "}
              {t.reason(result.confidence.reason)}
            </p>
          </Section>
        )}

        {result.short?.nearest && (
          <Section title={t.heading.nearest}>
            <ul class="list">
              {result.short.nearest.map((near, index) => (
                <li key={index}>
                  <p>
                    <q>{plainText(near.quote)}</q> <span class="soft small">{placeOf(near)}</span>
                  </p>
                </li>
              ))}
            </ul>
          </Section>
        )}

        {conflicts.length > 0 && (
          <Section title={t.heading.conflicts}>
            {conflicts.map(({ key, conflict, citations }) => (
              <div key={key} class="conflict">
                <p>{t.reason(conflict.reason)}</p>
                {[conflict.evidence, conflict.against].map((side, index) => (
                  <a
                    key={index}
                    href={linkOf(citations[index]?.key)}
                    aria-current={citations[index] === citation}
                  >
                    <b>{side.date ?? t.undated}</b>
                    <q>{quoteToRead(side)}</q>
                    <span class="soft small">{placeOf(side)}</span>
                  </a>
                ))}
              </div>
            ))}
          </Section>
        )}

        {rejected.length > 0 && (
          <Section title={t.heading.rejected}>
            <ul class="list">{rejected.map((one) => judged(one))}</ul>
          </Section>
        )}

        {gaps.length > 0 && (
          <Section title={result.sections ? t.heading.notFound : t.heading.gaps}>
            <ul class="list">
              {gaps.map(({ source, reason }, index) => (
                <li key={index}>
                  <p>
                    {source && <b>{source}: </b>}
                    <Message text={reason} />
                  </p>
                </li>
              ))}
            </ul>
          </Section>
        )}
        {result.sources && result.sources.length > 0 && (
          <Section title={t.heading.sources}>
            <ul class="list compact">
              {[...new Set(result.sources.map(({ source }) => source))].map((source) => (
                <li key={source}>{source}</li>
              ))}
            </ul>
          </Section>
        )}
        {children}
      </div>
      {open && (
        <EvidencePane
          exhibit={open}
          citation={citation}
          premises={resting(open.finding?.from)}
          chosen={chosen !== undefined}
          linkOf={linkOf}
          onOverrule={result.claims ? undefined : onOverrule}
        />
      )}
    </div>
  );
}
