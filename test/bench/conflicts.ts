// Counts false alarms in the search for conflicts, and how many planted conflicts it finds.
//   npm run bench:conflicts -- CORPUS.jsonl...
// Each sentence of a corpus is taken for a passed finding. Every alarm is printed, to be read.
import { readFileSync } from "node:fs";
import { SearchPassages } from "#contracts";
import { codePointLength, queryTermsOf, rank, Segment, sentencesOf } from "#search";
import { readSettings } from "../../cli/src/settings.ts";
import { findConflicts } from "../../services/critic/src/conflicts/conflicts.ts";
import { PassageSentences } from "../../services/critic/src/conflicts/sentences.ts";
import { LocalChecker } from "../../services/critic/src/pipeline/local-checker.ts";
import { excerptText } from "../../services/critic/src/claim/source-text.ts";
import { COMPATIBLE, REWORDED } from "./conflict-pairs.ts";

const SENTENCES = Number(process.env.SENTENCES ?? 2_000);
const checker = new LocalChecker(readSettings(process.env).localModels);

const passageOf = ({ id, title, text }) => ({
  source: id,
  snapshot: id,
  heading: title,
  text,
  start: 0,
  end: codePointLength(text),
});

/** The library's part is a search by words, which needs no server. */
function conflictsOf(segment, passage, quote) {
  const call = async (contract, _tenant, { query, limit }) =>
    contract === SearchPassages
      ? { passages: rank([segment], queryTermsOf(query), limit).hits.map(({ item }) => item) }
      : { excerpts: [] };
  const of = excerptText(passage, { ...passage, before: "", after: "" });
  const claim = passage.text.slice(quote.start, quote.end);
  const inquiry = {
    bus: { call },
    checker,
    sentences: new PassageSentences(),
    tenant: "bench",
    question: "",
  };
  return findConflicts(inquiry, [{ claim, citations: [{ of, quote }] }]);
}

/** The pairs that raise an alarm, with each sentence in a document of one of these names. */
async function alarmsAmong(pairs, names) {
  const raised = [];
  for (const pair of pairs) {
    const [ours, theirs] = pair.map((text, at) => passageOf({ id: names[at], title: "", text }));
    const segment = new Segment();
    segment.add(theirs, theirs.text);
    const found = await conflictsOf(segment, ours, { start: 0, end: ours.text.length });
    if (found.length > 0) raised.push(pair);
  }
  return raised;
}

for (const names of [
  ["policy-2023.md", "policy-2025.md"],
  ["handbook.md", "faq.md"],
]) {
  const [found, alarms] = [
    await alarmsAmong(REWORDED, names),
    await alarmsAmong(COMPATIBLE, names),
  ];
  for (const pair of REWORDED)
    if (!found.includes(pair)) console.error(`  Missed: ${pair.join(" ")}`);
  for (const pair of alarms) console.error(`  False: ${pair.join(" ")}`);
  const counts = { reworded: REWORDED.length, found: found.length, compatible: COMPATIBLE.length };
  console.log(JSON.stringify({ names, ...counts, alarms: alarms.length }));
}

for (const path of process.argv.slice(2)) {
  const passages = readFileSync(path, "utf8").trim().split("\n").map(JSON.parse).map(passageOf);
  const segment = new Segment();
  for (const passage of passages) segment.add(passage, `${passage.heading}\n${passage.text}`);
  const all = passages.flatMap((one) => sentencesOf(one.text).map((range) => [one, range]));
  const sample = all.filter((_, at) => at % Math.ceil(all.length / SENTENCES) === 0);

  let [alarms, planted, found] = [0, 0, 0];
  for (const [passage, range] of sample) {
    const conflicts = await conflictsOf(segment, passage, range);
    alarms += Number(conflicts.length > 0);
    for (const { evidence, against } of conflicts.slice(0, 1)) {
      console.error(
        `  ${evidence.source}: ${evidence.quote}\n  ${against.source}: ${against.quote}\n`,
      );
    }

    // The same sentence in another source, with a figure of two or three digits changed.
    const sentence = passage.text.slice(range.start, range.end);
    const text = sentence.replace(/(?<= )\d{2,3}(?= \p{Ll})/u, (figure) => String(2 * figure + 7));
    if (text === sentence) continue;
    const edition = passageOf({ id: "edition", title: passage.heading, text });
    const both = new Segment();
    both.add(edition, text);
    planted++;
    found += Number((await conflictsOf(both, passage, range)).length > 0);
  }
  console.log(JSON.stringify({ corpus: path, sentences: sample.length, alarms, planted, found }));
}
checker.stop();
