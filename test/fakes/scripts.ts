// Scripted behaviour for the fake provider. None of it says anything about a real model's quality.
import { blocksOf } from "./messages-rules.ts";

export const say = (text) => ({ content: [{ type: "text", text }] });
export const use = (name, input) => ({ content: [{ type: "tool_use", name, input }] });
export const submit = (findings, state = "answered", gaps = []) =>
  use("submit_findings", { findings, state, gaps });
export const finding = (claim, quote = claim, passage = "p1") => ({
  claim,
  evidence: [{ passage, quote }],
});

export const isJudge = (request) => request.output_config?.format !== undefined;

/** How many replies the conversation has had. */
export const turnOf = ({ messages }) => messages.filter(({ role }) => role === "assistant").length;

export const textOf = (message) =>
  blocksOf(message)
    .map((block) => block.text ?? block.content ?? "")
    .join("\n");

export const questionOf = ({ messages }) =>
  /<question>(.*)<\/question>/s.exec(textOf(messages[0]))?.[1];

export function verdicts(request, verdictFor = (_claim) => "supported") {
  const claims = Array.from(
    textOf(request.messages[0]).matchAll(/<claim>(.*?)<\/claim>/gs),
    (match) => match[1],
  );
  const all = claims.map((claim, index) => ({
    case: index + 1,
    reason: "Scripted.",
    verdict: verdictFor(claim),
  }));
  return say(JSON.stringify({ verdicts: all }));
}

/** A researcher that gives these replies in turn and then repeats the last, and a judge that agrees. */
export const inTurn =
  (...replies) =>
  (request) =>
    isJudge(request) ? verdicts(request) : replies[Math.min(turnOf(request), replies.length - 1)];

export const INVOICES = "How long are invoices kept?";
/** Findings from the test handbook: one that the rules pass, and one that needs the judge. */
export const EXACT = finding("Invoices are kept for seven years.");
export const REWORDED = finding("Invoices must be kept for 7 years.", "kept for seven years");

export const lastText = ({ request }) => textOf(request.messages.at(-1));

export const isSummary = (request) => !request.tools && !isJudge(request);

/** Several calls in one reply. */
export const together = (...replies) => ({ content: replies.flatMap(({ content }) => content) });

/** Every text that a request tells the model. */
export const toldIn = ({ messages }) =>
  messages
    .filter(({ role }) => role === "user")
    .map(textOf)
    .join("\n");

/** A finding that repeats a sentence, if the request shows a passage that has it. */
export function findingIn(request, sentence) {
  const passage = toldIn(request)
    .split('<passage id="')
    .findLast((part) => part.split("</passage>")[0].includes(sentence));
  return passage && finding(sentence, sentence, /^p\d+/.exec(passage)?.[0]);
}

/** Numbered parts of about 1,200 characters. A search for `topic<n>` finds `perTopic` of them. */
export const longReport = (parts, perTopic) =>
  Array.from({ length: parts }, (_, n) => {
    const filler = Array.from(
      { length: 16 },
      (_, line) => `Inspection ${line} of part ${n} found the fittings in good working order.`,
    );
    return `## Part ${n}\n\nPart ${n} is filed under topic${Math.floor(n / perTopic)}. ${filler.join(" ")}`;
  }).join("\n\n");
