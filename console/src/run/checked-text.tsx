import type { ComponentChildren } from "preact";
import type { Result } from "#contracts";
import { Message, Notice, Section, toneOf, VerdictBadge } from "../parts/basics.tsx";
import { linkTo } from "../router.ts";
import { t } from "../words/index.ts";
import { EvidencePane, Reasons } from "./evidence-pane.tsx";
import { exhibitsOf, shownBy, type Citation, type Exhibit } from "./exhibits.ts";

interface Stretch {
  readonly start?: number | undefined;
  readonly end?: number | undefined;
}

/** The code points from `start` to `end`, with each of some stretches drawn by `draw`. */
function marked<S extends Stretch>(
  points: readonly string[],
  { start = 0, end = points.length }: Stretch,
  stretches: readonly S[],
  draw: (stretch: S) => ComponentChildren,
) {
  const pieces: ComponentChildren[] = [];
  let at = start;
  for (const stretch of stretches) {
    pieces.push(points.slice(at, stretch.start).join(""), draw(stretch));
    at = Math.max(at, stretch.end ?? at);
  }
  return [...pieces, points.slice(at, end).join("")];
}

/** Evidence comes in the order of its sources, and the first may have little to do with the claim. */
function closestOf({ claim, citations }: Exhibit): Citation | undefined {
  const wordsOf = (text: string) => new Set(text.toLowerCase().match(/[\p{L}\p{N}]+/gu));
  const words = [...wordsOf(claim)];
  const shared = ({ evidence }: Citation) => {
    const quoted = wordsOf(evidence.quote);
    return words.filter((word) => quoted.has(word)).length;
  };
  return citations.toSorted((a, b) => shared(b) - shared(a))[0];
}

/** A text as it was pasted, each claim marked with its verdict, beside the evidence for one. */
export function CheckedText(props: { text: string; result: Result; show: string | null }) {
  const { text, result, show } = props;
  const points = Array.from(text);
  const claims = exhibitsOf(result).claims.map((exhibit) => ({
    ...exhibit,
    start: exhibit.finding.start,
    end: exhibit.finding.end,
  }));
  const failed = claims.filter(({ finding }) => finding.verdict !== "supported");
  const chosen = shownBy(show, claims);
  const open = chosen?.exhibit ?? failed[0] ?? claims[0];
  const linkOf = (key?: string) => linkTo("check", { show: key });

  const sentence = (one: (typeof claims)[number]) => (
    <a
      class={`sentence judged ${toneOf(one.finding.verdict)}`}
      href={linkOf(one.key)}
      title={t.verdict[one.finding.verdict]}
      aria-current={one === open}
    >
      {marked(points, one, one.finding.faults ?? [], ({ words }) => (
        <b class="fault">{words}</b>
      ))}
    </a>
  );

  return (
    <div class={open ? "split" : ""}>
      <div class="stack">
        <Notice tone={failed.length > 0 ? "warn" : open ? "good" : "plain"}>
          {open ? t.check.outcome(claims.length - failed.length, claims.length) : t.check.noClaims}
        </Notice>
        {result.gaps.map(({ reason }) => (
          <Notice key={reason} tone="warn">
            <span>
              <Message text={reason} />
            </span>
          </Notice>
        ))}
        <p class="answer checked">{marked(points, {}, claims, sentence)}</p>
        {open && <p class="soft small">{t.check.hint}</p>}
        {failed.length > 0 && (
          <Section title={t.check.failed}>
            <ul class="list">
              {failed.map(({ key, claim, finding }) => (
                <li key={key}>
                  <div class="grow">
                    <a class="sentence" href={linkOf(key)}>
                      {claim}
                    </a>
                    <Reasons finding={finding} />
                  </div>
                  <VerdictBadge verdict={finding.verdict} />
                </li>
              ))}
            </ul>
          </Section>
        )}
      </div>
      {open && (
        <EvidencePane
          exhibit={open}
          citation={chosen?.citation ?? closestOf(open)}
          chosen={chosen !== undefined}
          linkOf={linkOf}
          onOverrule={undefined}
        />
      )}
    </div>
  );
}
