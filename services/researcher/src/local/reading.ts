// What the model makes of a question and its lines: a value, the lines behind it, and a statement.
import { asksYesOrNo, type Completion, type LocalPrompt, type ShortDraft } from "#contracts";
import { clip, oneLine } from "#runtime";
import { fold, languageOf, matchesIn, queryTermsOf, type Language } from "#search";
import { ANSWERING, FORMS, STATING, TRANSLATING } from "../prompts/local.ts";
import type { Line } from "./lines.ts";
import { valueIn } from "./written-value.ts";

/** Past these log odds of "Unknown", the model is not asked for its best guess. */
const SURELY_UNKNOWN = 4;
/** A second line is quoted too, if the model gives it this much. */
const SECOND_LINE = 0.25;
const TOKENS = { value: 32, list: 48, sentence: 64 };
const QUESTION_CHARS = 1_000;
const LETTERS = "ABCDEFGHIJKLMNOPQRST";

export type Complete = (prompt: LocalPrompt) => Promise<Pick<Completion, "probabilities" | "text">>;

export interface Asked extends Pick<ShortDraft, "type" | "choices"> {
  readonly question: string;
}

export interface Reading extends Pick<ShortDraft, "value" | "statement"> {
  readonly odds: number;
  readonly lines: readonly Line[];
}

const logOdds = (p: number, against: number) => Math.log((p + 1e-12) / (against + 1e-12));
const shortened = (question: string) => clip(oneLine(question), QUESTION_CHARS);

async function rewrite(complete: Complete, { system, turns }: typeof ANSWERING, text: string) {
  const prompt = { system, options: [], maxTokens: TOKENS.sentence };
  return (await complete({ ...prompt, turns: [...turns, [text, ""]] })).text.trim();
}

export const translate = async (complete: Complete, question: string, into: Language) =>
  (await rewrite(complete, TRANSLATING[into], shortened(question))) || question;

export async function read(
  complete: Complete,
  asked: Asked,
  best: readonly Line[],
): Promise<Reading> {
  const question = shortened(asked.question);
  const lines = [...groupBy(best, ({ heading }) => heading).values()].flat();
  const isYesNo = asksYesOrNo(asked);
  const message = [
    ...numbered(lines),
    `Question: ${question}`,
    ...(isYesNo ? [] : formOf(asked)),
  ].join("\n");
  const reply: Reply = (begun, options, maxTokens = 0) =>
    complete({ ...ANSWERING, turns: [...ANSWERING.turns, [message, begun]], options, maxTokens });

  const { value, written, odds } = await valueOf(reply, asked);
  if (!value) return { value: null, odds: -odds, lines: [] };
  const holders = isYesNo ? [] : lines.filter(({ text }) => fold(text).includes(fold(value)));
  const picked = holders.length === 1 ? holders : await pick(reply, written, lines, holders);
  return {
    value,
    odds,
    lines: isYesNo || asked.choices ? picked : covering(value, picked, lines),
    statement: await statementOf(complete, question, isYesNo ? undefined : value),
  };
}

type Reply = (begun: string, options: string[], maxTokens?: number) => ReturnType<Complete>;

function groupBy(lines: readonly Line[], keyOf: (line: Line) => string) {
  const groups = new Map<string, Line[]>();
  for (const line of lines) groups.set(keyOf(line), [...(groups.get(keyOf(line)) ?? []), line]);
  return groups;
}

const numbered = (lines: readonly Line[]) =>
  lines.flatMap(({ heading, text }, at) => [
    ...(heading && heading !== lines[at - 1]?.heading ? [`${heading}:`] : []),
    `[${at + 1}] ${text}`,
  ]);

function formOf({ type, choices }: Asked): string[] {
  const lettered = choices?.map((choice, at) => `${LETTERS[at]}) ${clip(oneLine(choice), 80)}`);
  return lettered ?? [type === "list" ? FORMS.list : FORMS.value];
}

/** The commonest questions need no model for this. For yes or no, it is what a yes would claim. */
async function statementOf(complete: Complete, asked: string, value: string | undefined) {
  // These belong to a question, and make a statement that nobody would write.
  const question = asked.replace(/ (?:ever|alguna vez)\b/, "");
  const [, ours, there] =
    (!value && /^(?:Do you ([^?]+)|Is there ([^?]+))\?$/.exec(question)) || [];
  const rest = (ours ?? there)?.replace(/\byour\b/g, "our");
  if (rest && !/\byou\b/.test(rest)) return `${ours ? "We" : "There is"} ${rest}.`;
  const language = languageOf(question);
  const answer = value ?? { en: "Yes", es: "Sí" }[language];
  const stated = await rewrite(complete, STATING[language], `${question} ${answer}`);
  return stated.replace(/^(?:yes|sí), (.)/i, (_, first: string) => first.toUpperCase());
}

/** The model's best answer other than "Unknown", and its log odds against all the rest. */
async function valueOf(reply: Reply, asked: Asked) {
  const { type, choices } = asked;
  const closed = asksYesOrNo(asked)
    ? [
        { option: " Yes", value: "yes" },
        { option: " No", value: "no" },
      ]
    : type === "list"
      ? []
      : (choices ?? []).map((value, at) => ({ option: ` ${LETTERS[at]}`, value }));
  const { probabilities } = await reply("Answer:", [" Unknown", ...closed.map((c) => c.option)]);
  const [unknown = 0, ...others] = probabilities;
  const known = closed.length > 0 ? Math.max(...others) : 1 - unknown;
  const rivals = others.filter((_, at) => at !== others.indexOf(known));
  const odds = logOdds(
    known,
    rivals.reduce((sum, p) => sum + p, unknown),
  );
  if (odds < -SURELY_UNKNOWN) return { odds, written: "" };
  const chosen = closed[others.indexOf(known)];
  if (chosen) return { odds, value: chosen.value, written: chosen.option };

  const tokens = type === "list" ? TOKENS.list : TOKENS.value;
  // It may not begin with an option, so it gives its best guess, and words before a line's number.
  const { text: written } = await reply("Answer:", [" Unknown", " Yes", " ["], tokens);
  const value = valueIn(written, asked.question);
  if (!choices) return { odds, value, written };
  const named = choices.filter(
    (choice, at) =>
      fold(value).includes(fold(choice)) || new RegExp(`\\b${LETTERS[at]}(?:[),]|$)`).test(value),
  );
  return { odds, value: named.join(", "), written };
}

/** The model gives a line's number, so it cannot make up a quote. */
async function pick(reply: Reply, written: string, lines: readonly Line[], among: readonly Line[]) {
  if (lines.length === 1) return lines;
  const numbers = lines.map((_, at) => String(at + 1));
  const { probabilities } = await reply(`Answer:${written}\nSentence: [`, numbers);
  return lines
    .map((line, at) => ({ line, p: probabilities[at] ?? 0 }))
    .filter(({ line }) => among.length === 0 || among.includes(line))
    .sort((a, b) => b.p - a.p)
    .filter(({ p }, at) => at === 0 || (at === 1 && p >= SECOND_LINE))
    .map(({ line }) => line);
}

/** A list may be drawn from several lines. Each that has two more of its words is quoted too. */
function covering(value: string, picked: readonly Line[], lines: readonly Line[]): Line[] {
  const terms = queryTermsOf(value);
  const found = (some: readonly Line[]) =>
    matchesIn(terms, some.map(({ text }) => text).join(" ")).filter(Boolean).length;
  const chosen = [...picked];
  for (const line of lines.toSorted((a, b) => found([b]) - found([a])))
    if (found([...chosen, line]) >= found(chosen) + 2) chosen.push(line);
  return chosen;
}
