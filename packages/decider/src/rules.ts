import { matchesIn, queryTermsOf } from "#search";
import {
  RISKY,
  yesOrNo,
  type Answer,
  type Decider,
  type QuestionName,
  type StateOf,
} from "./questions.ts";

/** Findings with this share of a question's words are as likely to answer it as not. */
const EVEN_OVERLAP = 1 / 3;

/** Fewer parts than this fit in one loop, whose calls run side by side. */
const PARTS_TO_PLAN = 3;
const LIST_ITEM = /(?:^|\s)(?:\(?(?:\d|[a-h])\)|\d\.(?=\s+\p{L}))\s|^\s*[-*•]\s/gmu;
const COMPARISON = /\b(compar\w+|differ\w*|diferencias?|versus|vs|both|amb[oa]s)\b/i;

const RULES: { [Name in QuestionName]: (state: StateOf<Name>) => Answer<Name> } = {
  strategy({ question }) {
    const parts = Math.max(
      ...[/\?(?=\s+\S|$)/g, LIST_ITEM].map((mark) => question.match(mark)?.length ?? 0),
    );
    const linked = parts > 1 || COMPARISON.test(question);
    return {
      value: parts >= PARTS_TO_PLAN ? "plan" : linked ? "loop" : "direct",
      probability: 0.7,
    };
  },

  select: ({ question }) => ({
    value: queryTermsOf(question).length > 0 ? "search" : "model",
    probability: 0.9,
  }),

  gate: ({ effects }) => ({
    value: effects?.destructive === false ? 0 : effects?.reversible ? 1 : RISKY,
    probability: 0.9,
  }),

  answered({ question, findings }) {
    const matches = matchesIn(queryTermsOf(question), findings.join("\n"));
    const overlap = matches.length === 0 ? 1 : matches.filter(Boolean).length / matches.length;
    // A paraphrase shares no word either, so words alone never rule a finding out.
    return yesOrNo(Math.min(1, Math.max(0.1, overlap / (2 * EVEN_OVERLAP))));
  },

  stalled: ({ cycles }) =>
    yesOrNo(cycles.every(({ newEvidence }) => newEvidence.length === 0) ? 0.7 : 0.1),
};

/** The default. It is free and local, and its probabilities are set by hand, not calibrated. */
export const RULE_DECIDER: Decider = {
  name: "rules",
  decide: async (name, state) => RULES[name](state),
};
