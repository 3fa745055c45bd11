// Times search over more passages than can be imported in minutes, and weighs their index.
//   npm run bench:search-large [-- PASSAGES...]      100,000 and a million
// The library's own code builds and searches the index, but from made-up passages and vectors in
// memory. So nothing is read from files or MongoDB, and the build is no measure of a restart.
import { randomBytes } from "node:crypto";
import { LocalModel } from "#local-models";
import { sha256 } from "#runtime";
import { Lexicon } from "#search";
import { readSettings } from "../../cli/src/settings.ts";
import { indexed } from "../../services/library/src/search/index-cache.ts";
import { SearchIndex } from "../../services/library/src/search/search-index.ts";
import {
  heldBytes,
  PASSAGES_PER_FILE,
  random,
  rounded,
  searchFigures,
  timed,
  words,
} from "./searching.ts";

const sizes = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [100_000, 1_000_000];
/** Drawing each passage's eight sentences from these is quicker than making them. */
const SENTENCES = Array.from({ length: 100_000 }, () => words(16));
const sentence = () => SENTENCES[Math.floor(random() * SENTENCES.length)];
/** A string of its own, as one from MongoDB is. */
const stored = (text) => Buffer.from(text, "latin1").toString("latin1");

function documentOf(name) {
  let end = 0;
  const passages = Array.from({ length: PASSAGES_PER_FILE }, () => {
    const heading = stored(words(3));
    const lead = stored(`\n\n# ${heading}\n\n`);
    const text = stored(`${Array.from({ length: 8 }, sentence).join(". ")}.`);
    const start = end + lead.length;
    return { start, end: (end = start + text.length), heading, lead, text };
  });
  return { title: name, snapshot: sha256(name), passages };
}

async function build(passages, width) {
  const [lexicon, files] = [new Lexicon(), []];
  for (let n = 0; n < passages / PASSAGES_PER_FILE; n++) {
    const name = `${n}.md`;
    const labels = { name, origin: name, status: "read", reading: sha256(name).slice(32) };
    files.push({ ...labels, ...(await indexed([documentOf(name)], lexicon)) });
  }
  const searchIndex = new SearchIndex(files);
  for (const [row, entry] of searchIndex.entries.entries()) {
    const at = Math.floor(random() * (NOISE.length - width));
    entry.vector = NOISE.toString("latin1", at, at + width);
    searchIndex.vectors.set(row, new Int8Array(NOISE.buffer, at, width));
  }
  await searchIndex.merge();
  return searchIndex;
}

const NOISE = randomBytes(2 ** 24);
const source = readSettings({}).localModels.embedding;
const model = new LocalModel({ source, task: "embedding" }, console.error);

async function measure(passages, width) {
  const before = heldBytes();
  const [buildMs, searchIndex] = await timed(() => build(passages, width));
  const indexMegabytes = Math.round((heldBytes() - before) / 1e6);
  return {
    passages,
    ...(await searchFigures(searchIndex, model, true, 3)),
    indexMegabytes,
    peakResidentMegabytes: Math.round((process.resourceUsage().maxRSS * 1_024) / 1e6),
    buildSeconds: rounded(buildMs / 1_000),
  };
}

try {
  // So long a text has the model load its whole tokenizer, as a service's soon does.
  const [{ length: width }] = await model.run([["word ".repeat(20_000)]]);
  for (const passages of sizes) console.log(JSON.stringify(await measure(passages, width)));
} finally {
  model.stop();
}
