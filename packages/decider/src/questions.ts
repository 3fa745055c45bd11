import type { Effects } from "#contracts";
import type { LeaseClient } from "#model";

/** The control questions of a run: what each is asked about, and what it answers with. */
export interface Questions {
  strategy: { state: { question: string }; answer: "direct" | "loop" | "plan" };
  select: { state: { question: string }; answer: "search" | "model" };
  gate: { state: { tool: string; effects: Effects | undefined; input: string }; answer: number };
  answered: { state: { question: string; findings: string[] }; answer: boolean };
  stalled: {
    state: { question: string; cycles: { calls: string[]; newEvidence: string[] }[] };
    answer: boolean;
  };
}
export type QuestionName = keyof Questions;
export type StateOf<Name extends QuestionName> = Questions[Name]["state"];

export interface Answer<Name extends QuestionName> {
  readonly value: Questions[Name]["answer"];
  /** How likely it is that `value` is right. */
  readonly probability: number;
}

/** A decider advises. The gatekeeper's rules have the last word. */
export interface Decider {
  readonly name: string;
  /** Where it sends text, if it sends any. */
  readonly destination?: string;
  decide<Name extends QuestionName>(
    name: Name,
    state: StateOf<Name>,
    leases: LeaseClient,
  ): Promise<Answer<Name>>;
}

export type Wording = { instructions: string } & (
  | { type: "choice"; options: Record<string, string> }
  | { type: "score"; levels: [string, string, ...string[]] }
  | { type: "yes_no" }
);

/** The gate's level from which a call should wait for a person. */
export const RISKY = 2;

export const WORDING: Record<QuestionName, Wording> = {
  strategy: {
    type: "choice",
    instructions: "What is the cheapest way that would answer this question from documents?",
    options: {
      direct: "One search finds it: it asks for one fact.",
      loop: "A few searches, each depending on the last: it links or compares two things.",
      plan: "Separate inquiries: it has three or more parts that can be researched apart.",
    },
  },
  select: {
    type: "choice",
    instructions: "What should be the first step towards answering this question from documents?",
    options: {
      search: "Search the documents for the question's own words.",
      model:
        "Let a language model work out what to look for, since those words would find nothing.",
    },
  },
  gate: {
    type: "score",
    instructions: "How much harm could this tool call do?",
    levels: [
      "It only reads.",
      "It makes a small change that can be undone.",
      "A person should see it first.",
    ],
  },
  answered: {
    type: "yes_no",
    instructions: "Do these findings answer the question that was asked?",
  },
  stalled: {
    type: "yes_no",
    instructions: "Have these latest cycles of research stopped getting closer to an answer?",
  },
};

/** A yes or no, from the probability of yes. */
export const yesOrNo = (yes: number) => ({
  value: yes >= 0.5,
  probability: Math.max(yes, 1 - yes),
});
