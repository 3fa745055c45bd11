// Times embedding on one core, and a new library until all of it can be searched by meaning.
//   npm run bench:embedding [-- PAGES]      1,000 pages of 500 words, in files of 10
// The pages are sentences of this project's manual, drawn at random, so no passage repeats.
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { LocalModel } from "#local-models";
import { readSettings } from "../../cli/src/settings.ts";
import { cotejo, folderWith } from "../support/command.ts";
import { random, rounded, timed } from "./searching.ts";

const PAGES = Number(process.argv[2] ?? 1_000);
const PAGES_PER_FILE = 10;
const PARAGRAPHS_PER_PAGE = 5;
const WORDS_PER_PARAGRAPH = 100;
const SAMPLE = 60;

const manual = new URL("../../docs/", import.meta.url);
const sentences = readdirSync(manual, { recursive: true, encoding: "utf8" })
  .filter((name) => name.endsWith(".md"))
  .flatMap((name) => readFileSync(new URL(name, manual), "utf8").split(/\n|(?<=\.) /))
  .filter((sentence) => /^[A-Z][\w ,;:'-]{30,}\.$/.test(sentence));

function paragraph() {
  const words = [];
  while (words.length < WORDS_PER_PARAGRAPH)
    words.push(...sentences[Math.floor(random() * sentences.length)].split(" "));
  return `${words.slice(0, WORDS_PER_PARAGRAPH).join(" ").replace(/\.$/, "")}.`;
}
const several = (length, make) => Array.from({ length }, (_, n) => make(n));

const source = readSettings({}).localModels.embedding;
const model = new LocalModel({ source, task: "embedding" }, console.error, 1);
// So long a text has the model load its whole tokenizer, as a backlog soon does.
await model.run([["word ".repeat(20_000)]]);
const [sampleMs] = await timed(() => model.run(several(SAMPLE, () => [paragraph()])));
model.stop();
console.log(
  JSON.stringify({ passagesOf100WordsASecondOnOneCore: rounded(SAMPLE / (sampleMs / 1_000)) }),
);

const page = (n) => [`## Part ${n + 1}`, ...several(PARAGRAPHS_PER_PAGE, paragraph)].join("\n\n");
const files = several(Math.ceil(PAGES / PAGES_PER_FILE), (n) => [
  `volume-${n}.md`,
  several(PAGES_PER_FILE, page).join("\n\n"),
]);
const [docs, home] = [folderWith(Object.fromEntries(files)), folderWith()];
// `search` waits until every passage is embedded.
const [ms, run] = await timed(() =>
  cotejo(["search", "--json", "--docs", docs, "What may a run spend?"], {
    COTEJO_HOME: home,
    COTEJO_LOCAL_MODELS: "on",
  }),
);
for (const folder of [docs, home]) rmSync(folder, { recursive: true });
const { passages, embedded } = run.json[0]?.retrieval ?? {};
if (run.code !== 0 || !embedded || embedded < passages) throw new Error(run.stderr);
const pages = files.length * PAGES_PER_FILE;
console.log(JSON.stringify({ pages, passages, secondsFromStartToExit: rounded(ms / 1_000) }));
