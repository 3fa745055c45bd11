// Three invented leases, and a scripted model that writes a report on them.
import { finding, isJudge, questionOf, submit, textOf, use, verdicts } from "./scripts.ts";

export const LEASES = { north: [3, 900], south: [18, 650], dock: [1, 1250] };
export const termOf = (name) =>
  `The ${name} lease lasts ${LEASES[name][0]} ${name === "south" ? "months" : "years"}.`;
export const rentOf = (name, euros = LEASES[name][1]) => `The ${name} rent is ${euros} euros.`;
export const documents = Object.fromEntries(
  Object.keys(LEASES).map((name) => [`${name}.md`, `${termOf(name)} ${rentOf(name)}\n`]),
);
const [TERM, RENT] = ["How long does the lease last?", "What is the rent?"];
export const OUTLINE = {
  title: "The three leases",
  sections: [
    {
      heading: "Terms",
      table: {
        corner: "Lease",
        columns: [
          { heading: "Term", question: TERM },
          { heading: "Rent", question: RENT },
        ],
        rows: ["north.md", "south", "dock.md"],
      },
    },
    { heading: "Parking", questions: ["Is parking part of the lease?"] },
  ],
};
export const LONGEST = "The north lease is the longest.";
export const DEAREST = "The dock lease has the highest rent.";
export const GAP = "The dock rent is 600 euros above the south rent.";

/** `lie` has the rent of the south lease changed. */
export const scriptWith = ({ lie = false } = {}) =>
  function script(request) {
    if (isJudge(request)) return verdicts(request);
    const [tool, text] = [request.tools[0].name, textOf(request.messages[0])];
    if (tool === "submit_outline") return use(tool, OUTLINE);
    if (tool === "submit_report") {
      const idsOf = (pattern) => Array.from(text.matchAll(pattern), ([, id]) => id);
      const [terms, rents] = [idsOf(/(f\d+): \S+ Term/g), idsOf(/(f\d+): \S+ Rent/g)];
      const longest = { claim: LONGEST, from: terms, highest: terms[0] };
      const sentences = [
        longest,
        { claim: "The south lease is the longest.", from: terms, highest: terms[1] },
        { claim: DEAREST, from: rents, highest: rents.at(-1) },
        { claim: GAP, from: rents, calculation: "1250 - 650" },
        {
          claim: "The dock rent is 700 euros above the north rent.",
          from: rents,
          calculation: "1250 - 900",
        },
      ];
      return use(tool, { sections: [{ sentences }, { sentences: [] }], summary: [longest] });
    }
    const [name] = /north|south|dock/.exec(text);
    if (questionOf(request) === TERM) return submit([finding(termOf(name))]);
    if (questionOf(request) !== RENT) return submit([], "not_answered");
    return submit([
      finding(rentOf(name, lie && name === "south" ? 5_000 : undefined), rentOf(name)),
    ]);
  };
