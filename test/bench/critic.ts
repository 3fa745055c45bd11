// Times the critic's rules and its entailment models, and weighs them. It needs all three models.
//   npm run bench:critic             made-up claims of about 12 words, on quotes of about 30
//   npm run bench:critic -- 0.1      a tenth as many
import { execFileSync } from "node:child_process";
import pLimit from "p-limit";
import { readSettings } from "../../cli/src/settings.ts";
import { LocalChecker } from "../../services/critic/src/pipeline/local-checker.ts";

const SCALE = Number(process.argv[2] ?? 1);
const CLAIMS = { rules: 20_000, fast: 150, large: 40 };
const AT_ONCE = 8;
const CITIES = ["Seville", "Leeds", "Lima", "Dublin", "Quito", "Boston", "Bilbao"];

/** No two sources are the same, so nothing is answered from a cache. */
function caseOf(n, kind) {
  const [city, rooms] = [CITIES[n % CITIES.length], 1_000 + n];
  const english = `The ${city} office, which opened in May 2019 after two years of work, has ${rooms} desks and is run by a team that reports to the regional director.`;
  const spanish = `La oficina de ${city}, que abrió en mayo de 2019 tras dos años de obras, tiene ${rooms} mesas y la lleva un equipo que depende de la directora regional.`;
  const [claim, text] = {
    repeated: [english, english],
    changed: [`The ${city} office has ${rooms * 3 + 1} desks.`, english],
    english: [`There are ${rooms} desks in the office that opened in ${city}.`, english],
    spanish: [`Hay ${rooms} mesas en la oficina que se abrió en ${city}.`, spanish],
  }[kind];
  return { claim, sources: [{ text, quote: { start: 0, end: text.length } }] };
}

const checker = new LocalChecker(readSettings(process.env).localModels);

async function time(name, count, kinds, options) {
  const cases = Array.from({ length: Math.ceil(count * SCALE) }, (_, n) =>
    caseOf(n, kinds[n % kinds.length]),
  );
  const run = ({ claim, sources }) => checker.check(claim, sources, options);
  const loadingAt = performance.now();
  const first = await run(caseOf(cases.length, kinds[0]));
  if (first.verdict === "not_checked") throw new Error(first.reason);
  const startedAt = performance.now();
  const rulings = await pLimit(AT_ONCE).map(cases, run);
  const seconds = (performance.now() - startedAt) / 1_000;
  const passed = rulings.filter(({ verdict }) => verdict === "supported").length;
  console.log(
    `${name}: ${(cases.length / seconds).toFixed(1)} claims a second, ${passed} of ${cases.length} passed, ` +
      `the first after ${Math.round(startedAt - loadingAt)} ms`,
  );
}

try {
  await time("Rules", CLAIMS.rules, ["repeated", "changed", "english", "spanish"], {
    rulesOnly: true,
  });
  await time("Fast, English", CLAIMS.fast, ["english"], { fast: true });
  await time("Fast, Spanish", CLAIMS.fast, ["spanish"], { fast: true });
  await time("Default, English", CLAIMS.large, ["english"]);
  await time("Default, Spanish", CLAIMS.large, ["spanish"]);
  // The runtime keeps the memory that its longest input needed.
  await checker.check("The office has many desks.", [
    { text: `The office has ${"12 desks, ".repeat(130)}in all.` },
  ]);
  const kilobytes = execFileSync("ps", ["-A", "-o", "pid=,ppid=,rss=,comm="], { encoding: "utf8" })
    .split("\n")
    .map((line) => line.trim().split(/\s+/))
    .filter(
      ([pid, parent, , name]) =>
        [pid, parent].includes(String(process.pid)) && name.includes("node"),
    )
    .map(([, , rss]) => Number(rss));
  const megabytes = kilobytes.map((size) => Math.round(size / 1_024));
  console.log(`Memory: ${megabytes.reduce((a, b) => a + b)} MB (${megabytes.join(" + ")})`);
} finally {
  checker.stop();
}
