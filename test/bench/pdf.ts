// Times the reading of long PDFs, and of any files given, each in a new reader's process.
// Usage: npm run bench:pdf -- [FILE...]
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { formatOf } from "#contracts";
import { ReaderProcesses } from "../../services/library/src/readers/processes.ts";
import { printed } from "../support/printed.ts";

const range = (count, make) => Array.from({ length: count }, (_, n) => make(n));
const PAGES = {
  prose: (page) => (pen) => {
    const lineOf = (n) =>
      `The depot sent ${page * 50 + n} crates of item ${n} to its client, who paid for them in full.`;
    pen.lines(range(50, lineOf), 60, 80);
  },
  "one table": (page) => (pen) => {
    const rows = range(40, (n) => [`Order ${page * 40 + n}`, `${page + n}`, `${n}.50`]);
    pen.rows([["Order", "Crates", "Price"], ...rows], [60, 220, 320], 80);
  },
};

async function time(name, format, bytes) {
  const processes = new ReaderProcesses();
  const start = performance.now();
  const { status, reason } = await processes.read({ format, bytes });
  const seconds = (performance.now() - start) / 1_000;
  processes.close();
  assert.equal(status, "read", reason);
  console.log(JSON.stringify({ name, seconds: Number(seconds.toFixed(1)) }));
}

for (const [kind, pageOf] of Object.entries(PAGES)) {
  for (const pages of [100, 1_000]) {
    await time(`${kind}, ${pages} pages`, "pdf", await printed(range(pages, pageOf)));
  }
}
for (const file of process.argv.slice(2)) await time(file, formatOf(file), readFileSync(file));
