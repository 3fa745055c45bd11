import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { number, t } from "../words/index.ts";

const PAGE = 50;

/** Shows a long list a page at a time. */
export function Paged<T>(props: {
  items: readonly T[];
  children: (page: T[]) => ComponentChildren;
}) {
  const { length } = props.items;
  const [wanted, turnTo] = useState(0);
  const start = Math.max(0, Math.min(wanted, Math.ceil(length / PAGE) - 1)) * PAGE;
  const end = Math.min(length, start + PAGE);
  return (
    <>
      {props.children(props.items.slice(start, end))}
      {length > PAGE && (
        <nav class="row end" aria-label={t.source.pages}>
          <span class="soft">{t.outOf(`${number(start + 1)}–${number(end)}`, number(length))}</span>
          <button type="button" disabled={start === 0} onClick={() => turnTo(start / PAGE - 1)}>
            {t.previous}
          </button>
          <button type="button" disabled={end === length} onClick={() => turnTo(start / PAGE + 1)}>
            {t.next}
          </button>
        </nav>
      )}
    </>
  );
}
