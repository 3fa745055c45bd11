import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Evidence } from "#contracts";
import { advance } from "#exports";
import { formatOf } from "../../../contracts/src/formats.ts";
import { textOf } from "../api.ts";
import { useLoad } from "../hooks.ts";
import { isNotFound } from "../http.ts";
import { Failure, Icon, Loading, Notice } from "../parts/basics.tsx";
import { number, t } from "../words/index.ts";
import { PageImage } from "./page-image.tsx";
import { forgetPages, mayHavePages, printedOf } from "./pages.ts";
import { pagesOf, partsOf, unwrapped, type Range } from "./sheets.ts";

const CACHED_TEXTS = 4;
/** A long source is shown as soon as this much has arrived beyond the quote. */
const LEAD_CHARS = 20_000;

const cache = new Map<string, string>();
export function forgetSources(): void {
  cache.clear();
  forgetPages();
}

interface Props {
  readonly source: string;
  readonly snapshot: string | undefined;
  readonly evidence?: Evidence;
}

function useText({ source, snapshot, evidence }: Props) {
  const [state, setState] = useState<{ text?: string; whole?: boolean; error?: unknown }>({});
  const [attempt, setAttempt] = useState(0);
  useEffect(() => {
    const cached = snapshot && cache.get(snapshot);
    setState(cached ? { text: cached, whole: true } : {});
    if (cached) return undefined;
    const over = new AbortController();
    const needed = (evidence?.end ?? 0) + LEAD_CHARS;
    let shown = false;
    textOf(snapshot ? { snapshot } : { source }, (text) => {
      over.signal.throwIfAborted();
      if (shown || text.length < needed || advance(text, needed) === text.length) return;
      shown = true;
      setState({ text });
    }).then(
      (text) => {
        if (snapshot) cache.set(snapshot, text);
        for (const old of [...cache.keys()].slice(0, -CACHED_TEXTS)) cache.delete(old);
        if (!over.signal.aborted) setState({ text, whole: true });
      },
      (error: unknown) => over.signal.aborted || setState({ error }),
    );
    return () => over.abort();
  }, [source, snapshot, attempt]);
  return { ...state, retry: () => setAttempt(attempt + 1) };
}

/** Nothing is highlighted unless the source has the quote's very words at its offsets. */
function locate(text: string, { start, end, quote }: Evidence): Range | undefined {
  const from = advance(text, start);
  const range = { start: from, end: advance(text, end - start, from) };
  return quote && text.slice(range.start, range.end) === quote ? range : undefined;
}

/** A quote whose surroundings cannot be shown. */
export const LoneQuote = ({ evidence, why }: { evidence: Evidence; why: string }) => (
  <>
    <Notice tone="plain">{why}</Notice>
    <div class="paper">
      <mark>{evidence.quote}</mark>
    </div>
  </>
);

/** Where a quote is printed. `printed` is absent while that is `awaited`, and if it cannot be shown. */
function usePrinted(evidence: Evidence | undefined) {
  const paged = evidence && mayHavePages(evidence) ? evidence : undefined;
  const { value, error } = useLoad(
    async () => ({ printed: paged && (await printedOf(paged)) }),
    [],
  );
  const [drawingError, onError] = useState<unknown>(undefined);
  const failed = Boolean(error ?? drawingError);
  return {
    printed: failed ? undefined : value?.printed,
    awaited: paged && !value && !failed,
    failed,
    onError,
  };
}

/**
 * A source, one page at a time, opened at a quote: the page as it is printed where that can be
 * drawn, and else its stored text. Give it a new key for another quote.
 */
export function SourceText(props: Props) {
  const { source, evidence } = props;
  const { text, whole, error, retry } = useText(props);
  const paged = evidence?.page !== undefined || ["pdf", "pptx"].includes(formatOf(source) ?? "");
  const { quote, sheets } = useMemo(() => {
    if (text === undefined) return { sheets: [] };
    const quote = evidence && locate(text, evidence);
    return { quote, sheets: paged ? pagesOf(text) : partsOf(text, quote) };
  }, [text]);
  const { printed, awaited, failed, onError } = usePrinted(evidence);
  const [view, setView] = useState<"page" | "enlarged" | "text">("page");
  const hasPicture = quote !== undefined && Boolean(printed ?? awaited);
  const showsPicture = hasPicture && view !== "text";
  const drawn = showsPicture ? printed : undefined;

  const quoted = Math.max(0, quote ? sheets.findIndex(({ end }) => end > quote.start) : 0);
  const home = ((drawn?.cell ?? drawn?.boxes[0])?.page ?? quoted + 1) - 1;
  const count = drawn?.pages.count ?? sheets.length;
  const [turnedTo, turnTo] = useState<number | undefined>(undefined);
  const index = Math.max(0, Math.min(turnedTo ?? home, count - 1));
  const sheet = sheets[index] ?? { start: 0, end: 0 };

  const paper = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const box = paper.current;
    const mark = box?.querySelector("mark");
    box?.scrollTo(0, mark ? mark.offsetTop - box.clientHeight / 3 : 0);
  }, [index, text === undefined, showsPicture]);

  if (evidence && isNotFound(error)) return <LoneQuote evidence={evidence} why={t.source.gone} />;
  if (error) return <Failure error={error} retry={retry} />;
  if (text === undefined) return <Loading />;

  // A sentence may go on over a page, and is then marked on both.
  const marked =
    quote && quote.start < sheet.end && sheet.start < quote.end
      ? { start: Math.max(quote.start, sheet.start), end: quote.end }
      : { start: sheet.end, end: sheet.end };
  const format = formatOf(source) ?? "text";
  const own = text.slice(sheet.start, sheet.end);
  const shown = ["pdf", "text", "markdown"].includes(format) ? unwrapped(own) : own;
  const [from, to] = [marked.start - sheet.start, marked.end - sheet.start];
  const unit = paged ? t.source.page : t.source.part;
  return (
    <>
      {evidence && !quote && (
        <Notice tone="bad">
          {t.source.absent} <q>{evidence.quote}</q>
        </Notice>
      )}
      {failed && <Notice tone="plain">{t.source.undrawn}</Notice>}
      {drawn && (
        <PageImage
          printed={drawn}
          page={index + 1}
          enlarged={view === "enlarged"}
          onError={onError}
        />
      )}
      {showsPicture && !drawn && <Loading />}
      <div
        class={showsPicture ? "spoken" : `paper ${format === "code" ? "code" : ""}`}
        ref={paper}
        tabIndex={showsPicture ? -1 : 0}
        role="document"
        aria-label={source}
      >
        {shown.slice(0, from).replace(/^\n+/, "")}
        {to > from && <mark>{shown.slice(from, to)}</mark>}
        {shown.slice(to)}
        {!own.trim() && <span class="soft">{t.source.blank}</span>}
      </div>
      {(count > 1 || paged || hasPicture) && (
        <nav class="turner" aria-label={t.source.pages}>
          <button
            class="icon"
            aria-label={t.previous}
            disabled={index === 0}
            onClick={() => turnTo(index - 1)}
          >
            <Icon name="left" />
          </button>
          <label>
            {unit}
            <input
              type="number"
              min={1}
              max={count}
              value={index + 1}
              onChange={({ currentTarget }) =>
                turnTo((Math.round(currentTarget.valueAsNumber) || 1) - 1)
              }
            />
          </label>
          <span class="soft">{t.source.of(whole || drawn ? number(count) : "…")}</span>
          <button
            class="icon"
            aria-label={t.next}
            disabled={index === count - 1}
            onClick={() => turnTo(index + 1)}
          >
            <Icon name="right" />
          </button>
          {quote && index !== home && (
            <button class="quiet" onClick={() => turnTo(undefined)}>
              {t.source.back}
            </button>
          )}
          {showsPicture && (
            <button class="quiet" onClick={() => setView(view === "page" ? "enlarged" : "page")}>
              {view === "page" ? t.source.enlarge : t.source.fit}
            </button>
          )}
          {hasPicture && (
            <button class="quiet" onClick={() => setView(showsPicture ? "text" : "page")}>
              {showsPicture ? t.source.showText : t.source.showPage}
            </button>
          )}
        </nav>
      )}
    </>
  );
}
