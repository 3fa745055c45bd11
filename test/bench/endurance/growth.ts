// Sends inputs that are each ten times the last, and measures the time and memory that they take.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { newId, sleep } from "#runtime";
import { docxOf, pdfOf, word, xlsxOf } from "../../support/documents.ts";
import { median, megabytes } from "./installation.ts";

const LINE_CHARS = 69;
const PLACES = ["Sevilla", "Leeds", "Quito", "Boston", "Vigo", "Perth", "Lima"];

const range = (count, make) => Array.from({ length: Math.ceil(count) }, (_, n) => make(n));
/** Numbers have one width, so that ten times the lines are ten times the characters. */
const wide = (n) => 100_000 + n;
const lineOf = (n) =>
  `The depot in ${PLACES[n % 7]} sent ${wide(n)} crates of item${wide(n % 997)} to its client.`;
/** They start with a new id, so that no cache has seen them. */
const linesOf = (chars) => [`Report ${newId()}.`, ...range(chars / LINE_CHARS, lineOf)];
const inGroups = (lines, size) =>
  range(lines.length / size, (n) => lines.slice(n * size, (n + 1) * size));
const paragraphs = (lines) => inGroups(lines, 6).map((group) => group.join(" "));
const table = (lines) => [
  ["id", "note", "crates"],
  ...lines.map((line, n) => [`r${wide(n)}`, line, wide(n)]),
];

const FILES = {
  md: (lines) =>
    paragraphs(lines)
      .map((text, n) => `## Part ${n}\n\n${text}\n`)
      .join("\n"),
  html: (lines) =>
    `<html><body>${paragraphs(lines)
      .map((text) => `<p>${text}</p>`)
      .join("")}</body></html>`,
  csv: (lines) => table(lines).join("\n"),
  jsonl: (lines) =>
    paragraphs(lines)
      .map((text, n) => JSON.stringify({ id: `r${n}`, text }))
      .join("\n"),
  xlsx: (lines) => xlsxOf({ Depots: table(lines) }),
  docx: (lines) => docxOf(paragraphs(lines).map((text) => word.paragraph(text))),
  pdf: (lines) => pdfOf(inGroups(lines, 50)),
};

const finished = async (pending) => assert.notEqual((await pending).status, "failed");

/** `prepare` makes an input of a size, and gives the work that is measured. */
export const INPUTS = [
  {
    input: "question, characters",
    sizes: [40, 400, 4_000],
    prepare({ client }, chars) {
      const question = linesOf(chars * 2)
        .join(" ")
        .slice(0, chars);
      return () => finished(client.ask({ id: newId(), question, memory: false }));
    },
  },
  {
    input: "claims",
    sizes: [2, 20, 200],
    prepare({ client }, count) {
      const evidence = (n) => [{ text: `${linesOf(400).join(" ")} ${lineOf(n + 9)}` }];
      const claims = range(count, (n) => ({
        id: `${n}`,
        claim: lineOf(n + 9),
        evidence: evidence(n),
      }));
      return () => finished(client.check({ claims }));
    },
  },
  {
    input: "message, characters of a source",
    sizes: [7_500, 75_000, 750_000],
    prepare({ client }, chars) {
      const text = paragraphs(linesOf(chars)).join("\n\n");
      const claim = "The depot in Vigo sent its client 100060 crates of item100060.";
      return () => finished(client.check({ claims: [{ id: "1", claim, evidence: [{ text }] }] }));
    },
  },
  {
    input: "nesting, levels of 1,000 lists",
    sizes: [6, 60],
    prepare({ client, http }, levels) {
      const lists = Array(1_000).fill("[".repeat(levels) + "]".repeat(levels));
      const body = `{"question":"Why?","memory":false,"extra":[${lists.join()}]}`;
      return async () => finished(client.result((await http("POST /v1/runs", body)).body.id));
    },
  },
  ...Object.entries(FILES).map(([format, fileOf]) => ({
    input: `${format}, characters`,
    sizes: [20_000, 200_000, 2_000_000],
    isFile: true,
    async prepare({ client }, chars) {
      const [name, bytes] = [`file.${format}`, Buffer.from(await fileOf(linesOf(chars)))];
      return async () => {
        const added = await client.addDocuments([{ name, origin: name, bytes }], {
          unlisted: true,
        });
        assert.equal(added.reports[0].status, "read", added.reports[0].reason);
      };
    },
  })),
];

/** With no researcher running, so that all of it waits. */
export const BURST = {
  input: "burst, requests accepted",
  sizes: [100, 1_000, 10_000],
  repeats: 1,
  prepare:
    ({ bare }, count) =>
    async () => {
      const tenant = `cotejo.v1.${newId()}`;
      const events = bare.subscribe(`${tenant}.event.>`, { max: count });
      for (let n = 0; n < count; n++)
        bare.publish(`${tenant}.request.research`, JSON.stringify({ question: lineOf(n) }));
      for await (const { subject } of events) assert.match(subject, /accepted$/);
    },
};

/** The most resident memory that a child of a process has had. Linux reports it as VmHWM. */
function peakOfChildren(pid) {
  const read = (path) => {
    try {
      return readFileSync(path, "utf8");
    } catch {
      return "";
    }
  };
  const children = read(`/proc/${pid}/task/${pid}/children`).split(" ").filter(Boolean);
  const peakOf = (child) =>
    (/VmHWM:\s+(\d+)/.exec(read(`/proc/${child}/status`))?.[1] ?? 0) * 1_024;
  return Math.max(0, ...children.map(peakOf));
}

export async function measureGrowth(
  { input, sizes, prepare, isFile, repeats = isFile ? 3 : 5 },
  as,
  services,
) {
  const library = services.find(({ role }) => role === "library");
  const allocated = async () =>
    (await Promise.all(services.map((one) => one.memory()))).reduce(
      (sum, m) => sum + m.allocated,
      0,
    );

  async function once(size) {
    const work = await prepare(as, size);
    let reader = 0;
    const watch = () => (reader = Math.max(reader, peakOfChildren(library.pid)));
    const watching = isFile && setInterval(watch, 20);
    const before = await allocated();
    const startedAt = performance.now();
    await work().finally(() => clearInterval(watching));
    const ms = performance.now() - startedAt;
    return { ms, allocated: (await allocated()) - before, reader: watch() };
  }

  const measured = [];
  // A reader that is still there would bring the last format's peak with it.
  if (isFile) while (peakOfChildren(library.pid) > 0) await sleep(100);
  await once(sizes[0]);
  for (const size of sizes) {
    const tries = [];
    while (tries.length < repeats) tries.push(await once(size));
    measured.push((figure) => median(tries.map((one) => one[figure])));
  }
  const each = (figure) => measured.map((of) => of(figure));
  const steepest = (...figures) =>
    Number(
      Math.max(
        ...figures.map(each).flatMap((all) => all.slice(1).map((x, n) => x / all[n])),
      ).toFixed(1),
    );
  return {
    input,
    sizes,
    ms: each("ms").map(Math.round),
    allocatedMegabytes: each("allocated").map(megabytes),
    ...(isFile && { readerPeakMegabytes: each("reader").map(megabytes) }),
    timeGrowth: steepest("ms"),
    memoryGrowth: steepest("allocated", ...(isFile ? ["reader"] : [])),
  };
}
