import type { Client } from "#client";
import { GetReadingQueue } from "#contracts";
import { oneLine, repeat } from "#runtime";
import { note } from "../terminal.ts";

const BAR_CELLS = 24;
const POLL_MS = 500;
const LOG_EVERY_MS = 5_000;

type Terminal = Pick<NodeJS.WriteStream, "isTTY" | "columns" | "write">;

/** A bar that redraws itself on one line of a terminal. Anything else is sent nothing. */
export function progressBar(label: string, total: number, terminal: Terminal = process.stderr) {
  const draw = (line: string) => {
    // A line that wraps could not be erased.
    const fitted = line.slice(0, (terminal.columns || 80) - 1);
    if (terminal.isTTY && total > 0) terminal.write(`\r${fitted}\u001B[K`);
  };
  const show = (done: number, detail = "") => {
    const filled = Math.floor((BAR_CELLS * done) / Math.max(1, total));
    const bar = "#".repeat(filled).padEnd(BAR_CELLS, "-");
    draw(`${label} [${bar}] ${done}/${total}${detail && `, ${detail}`}`);
  };
  show(0);
  return { show, clear: () => draw("") };
}

/** A bar of the files that are read, with the page that a long one has reached. A log gets a line now and then. */
export function readingProgress(
  client: Client,
  files: readonly { name: string; origin: string }[],
) {
  const bar = progressBar("Reading", files.length);
  const names = new Set(files.flatMap(({ name, origin }) => [name, origin]));
  let [done, detail, loggedAt, isOver] = [0, "", Date.now(), false];
  async function poll() {
    const { files: queue } = await client.call(GetReadingQueue, {});
    if (isOver) return;
    const file = queue.find(
      ({ origin, source, pages }) => pages && (names.has(origin) || names.has(source)),
    );
    const name = oneLine(file?.source.replace(/\p{Cc}/gu, " ") ?? "");
    detail = file ? `page ${file.page} of ${file.pages} of ${name}` : "";
    bar.show(done, detail);
    if (!detail || process.stderr.isTTY || Date.now() - loggedAt < LOG_EVERY_MS) return;
    loggedAt = Date.now();
    note(`Read ${detail}.`);
  }
  // The call that adds the files reports any outage.
  const stopPolling = repeat(POLL_MS, poll, () => {});
  return {
    show: (count: number) => bar.show((done = count), detail),
    clear: () => {
      isOver = true;
      void stopPolling();
      bar.clear();
    },
  };
}
