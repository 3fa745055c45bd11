import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { PageBox } from "#contracts";
import { Loading } from "../parts/basics.tsx";
import { t } from "../words/index.ts";
import type { Printed } from "./pages.ts";

interface Props {
  readonly printed: Printed;
  readonly page: number;
  readonly enlarged: boolean;
  readonly onError: (error: unknown) => void;
}

const percent = (share: number) => `${100 * share}%`;

const placeOf = ({ x, y, width, height }: PageBox) => ({
  left: percent(x),
  top: percent(y),
  width: percent(width),
  height: percent(height),
});

/** One page of a PDF or a scan, with the quote and its cell marked, and scrolled to them. */
export function PageImage({ printed: { pages, boxes, cell }, page, enlarged, onError }: Props) {
  // The last page stays, with its own marks, until the next is drawn.
  const [drawn, setDrawn] = useState<{ canvas: HTMLCanvasElement; page: number } | undefined>(
    undefined,
  );
  useEffect(() => {
    let isWanted = true;
    pages.draw(page).then(
      (canvas) => isWanted && setDrawn({ canvas, page }),
      (error: unknown) => isWanted && onError(error),
    );
    return () => void (isWanted = false);
  }, [pages, page]);

  const frame = useRef<HTMLDivElement>(null);
  const holder = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    if (!drawn || !frame.current) return;
    holder.current?.replaceChildren(drawn.canvas);
    const { clientWidth, clientHeight } = frame.current;
    const [outlined, first] = [".box.cell", ".box"].map((kind) =>
      frame.current?.querySelector<HTMLElement>(kind),
    );
    const left = outlined ? outlined.offsetLeft - clientWidth / 2 : (first?.offsetLeft ?? 0);
    frame.current.scrollTo(left, ((outlined ?? first)?.offsetTop ?? 0) - clientHeight / 3);
  }, [drawn, enlarged]);

  if (!drawn) return <Loading />;
  return (
    <div
      class="page-frame"
      ref={frame}
      tabIndex={0}
      role="img"
      aria-label={t.source.picture(drawn.page)}
    >
      <div class={`page-image ${enlarged ? "enlarged" : ""}`}>
        <div ref={holder} />
        {boxes
          .filter((box) => box.page === drawn.page)
          .map((box, index) => (
            <span key={index} class="box" style={placeOf(box)} />
          ))}
        {cell?.page === drawn.page && <span class="box cell" style={placeOf(cell)} />}
      </div>
    </div>
  );
}
