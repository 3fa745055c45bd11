// One run, on either side: three searches, four model calls, one call to the judge, and a result.
import { isJudge, questionOf, submit, turnOf, use, verdicts } from "../../fakes/scripts.ts";

export const MODEL = "claude-sonnet-5-6";
export const CALLS_PER_RUN = 5;
export const SEARCHES_PER_RUN = 3;

const DEPOTS = 50;
const TOPICS = ["boiler", "conveyor", "generator"];
const SECTIONS = 6;

/** A word for each number, since the critic's rules would compare figures. */
const wordFor = (number) =>
  Array.from(String(number).padStart(3, "0"), (digit) => `${"bdfgklmnpr"[digit]}o`).join("");

const factOf = (depot) =>
  `The ${wordFor(depot)}boiler is drained by the night crew every ${depot + 2} weeks.`;

function sectionOf(depot, topic, number) {
  const machine = wordFor(depot) + topic;
  const text = [
    topic === "boiler" && number === 0 ? factOf(depot) : `Sheet ${number} covers the ${machine}.`,
    "An inspector walks around it with the shift leader and notes any leak, noise or loose guard.",
    "Spare parts come from the central store, against a signed order that names the fault.",
    "The log stays beside the switchboard until the yearly audit has seen it.",
  ];
  return { heading: `Sheet ${number}, ${topic}`, text: text.join(" ") };
}

/** Each search finds six passages that the run has not seen. */
export const DOCUMENTS = Array.from({ length: DEPOTS }, (_, depot) => ({
  name: `depot-${depot}.md`,
  sections: TOPICS.flatMap((topic) =>
    Array.from({ length: SECTIONS }, (_, number) => sectionOf(depot, topic, number)),
  ),
}));

/** No two runs have the same question or claim, so no cache can answer for the model. */
export const questionFor = (run) => `When is the ${wordFor(run % DEPOTS)}boiler drained (${run})?`;

export const claimFor = (run) =>
  `For round ${wordFor(run)}, the night crew drains the ${wordFor(run % DEPOTS)}boiler every ${(run % DEPOTS) + 2} weeks.`;

export function replyTo(request) {
  if (isJudge(request)) return verdicts(request);
  const run = Number(/\((\d+)\)/.exec(questionOf(request))[1]);
  const depot = run % DEPOTS;
  const turn = turnOf(request);
  if (turn < 2) return use("search", { query: wordFor(depot) + TOPICS[turn + 1] });
  if (turn === 2) return use("note", { text: "Only p1 gives the interval." });
  return submit([{ claim: claimFor(run), evidence: [{ passage: "p1", quote: factOf(depot) }] }]);
}
