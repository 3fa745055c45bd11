// Fits the weights of services/critic/src/entailment/scoring.ts on the `fit` half of labelled sets.
//   npm run bench:fit-critic -- DIR DIR:200 DIR:200:balanced ...
// A set is named as for `cotejo eval claims`, with the size of its sample. The models' raw scores are
// kept in the file SCORES, so that a second run takes seconds. CASES names a file for every verdict.
import { appendFileSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { digest } from "#runtime";
import { claimMeasures } from "../../cli/src/evaluation/claim-measures.ts";
import { readClaimSet } from "../../cli/src/evaluation/claim-sets.ts";
import { readSettings } from "../../cli/src/settings.ts";
import { joinPassages } from "../../services/critic/src/claim/source-text.ts";
import { EntailmentModels } from "../../services/critic/src/entailment/models.ts";
import { LocalChecker } from "../../services/critic/src/pipeline/local-checker.ts";
import { readAs } from "../support/reading.ts";

const {
  SCORES = join(tmpdir(), "cotejo-critic-scores.jsonl"),
  CASES,
  RULES_ONLY,
  FAST,
} = process.env;
/** The penalty on a weight's square, with each signal in units of its own spread. */
const RIDGE = 0.005;

const lines = existsSync(SCORES) ? readFileSync(SCORES, "utf8").trim().split("\n") : [];
const scores = new Map(lines.map((line) => JSON.parse(line)));

class CachedModels extends EntailmentModels {
  async oddsOf(model, premise, claim) {
    const key = digest([model.name, premise, claim]);
    if (!scores.has(key)) {
      scores.set(key, await super.oddsOf(model, premise, claim));
      appendFileSync(SCORES, `${JSON.stringify([key, scores.get(key)])}\n`);
    }
    return scores.get(key);
  }
}

const documents = new Map();
async function sourcesOf({ file, evidence }) {
  if (!file) return evidence;
  if (!documents.has(file)) {
    const { passages, documents: read } = await readAs(file, readFileSync(file));
    documents.set(file, [{ ...joinPassages(passages), heading: read[0].title }]);
  }
  return documents.get(file);
}

const { localModels } = readSettings(process.env);
const checker = new LocalChecker(localModels, new CachedModels(localModels));
const cases = [];
for (const argument of process.argv.slice(2)) {
  const [folder, sample, balanced] = argument.split(":");
  const sampling = {
    half: "fit",
    sample: Number(sample) || undefined,
    balanced: Boolean(balanced),
  };
  const own = [];
  for (const row of await readClaimSet(folder, sampling)) {
    const read = [];
    const sources = await sourcesOf(row);
    const ruling = await checker.check(row.claim, sources, {
      context: row,
      rulesOnly: Boolean(RULES_ONLY),
      fast: Boolean(FAST),
      onSignals: (signals, language) => read.push({ signals, language }),
    });
    const [weakest] = read.sort((a, b) => a.signals.large - b.signals.large);
    const shown = ruling.spans.map(({ start, end }) => sources[0].text.slice(start, end));
    const { id, claim, label } = row;
    own.push({ set: basename(folder), id, claim, label, ...ruling, ...weakest, shown });
  }
  console.log(basename(folder), own.length, JSON.stringify(claimMeasures(own)));
  cases.push(...own);
  if (CASES) writeFileSync(CASES, cases.map((one) => JSON.stringify(one)).join("\n"));
}
checker.stop();

/** Logistic regression, in which a set counts by the root of its size, and its two classes equally. */
function fit(rows, names) {
  const classOf = ({ set, label }) => `${set} ${label === "supported"}`;
  const sizes = new Map();
  for (const row of rows) sizes.set(classOf(row), (sizes.get(classOf(row)) ?? 0) + 1);
  const mean = (of) => rows.reduce((sum, row) => sum + of(row.signals), 0) / rows.length;
  const centres = names.map((name) => mean((signals) => signals[name]));
  const spreads = names.map((name, i) => Math.sqrt(mean((s) => (s[name] - centres[i]) ** 2)) || 1);
  const examples = rows.map((row) => ({
    x: [...names.map((name, i) => (row.signals[name] - centres[i]) / spreads[i]), 1],
    y: Number(row.label === "supported"),
    share: Math.sqrt(rows.filter(({ set }) => set === row.set).length) / sizes.get(classOf(row)),
  }));
  const total = examples.reduce((sum, { share }) => sum + share, 0);
  let weights = examples[0].x.map(() => 0);
  for (let step = 0; step < 2_000; step++) {
    const slopes = weights.map((weight, i) => (i < names.length ? RIDGE * weight : 0));
    for (const { x, y, share } of examples) {
      const error = 1 / (1 + Math.exp(-x.reduce((sum, one, i) => sum + one * weights[i], 0))) - y;
      x.forEach((one, i) => (slopes[i] += (share / total) * error * one));
    }
    weights = weights.map((weight, i) => weight - slopes[i]);
  }
  const raw = names.map((name, i) => [name, weights[i] / spreads[i]]);
  const constant = raw.reduce((sum, [, weight], i) => sum - weight * centres[i], weights.at(-1));
  return Object.fromEntries([["constant", constant], ...raw].map(([k, v]) => [k, +v.toFixed(3)]));
}

for (const language of ["en", "es"]) {
  const rows = cases.filter((one) => one.language === language);
  if (rows.length === 0) continue;
  const names = Object.keys(rows[0].signals).filter((name) => name !== "constant");
  console.log(language, fit(rows, language === "en" ? names : ["large", "small"]));
}
