import type Anthropic from "@anthropic-ai/sdk";
import { clip, escapeTags } from "#runtime";
import type { Checkpoint } from "./checkpoints.ts";

const CALL_CHARS = 200;

export type Message = { role: "user" | "assistant"; content: Anthropic.ContentBlockParam[] };
export type Call = Anthropic.ToolUseBlockParam;

export const messagesOf = ({ history }: Checkpoint) => history.map((m) => JSON.parse(m) as Message);

const lastOf = ({ history }: Checkpoint) => JSON.parse(history.at(-1) ?? "null") as Message | null;

export const callsIn = ({ content }: Message) => content.filter((b) => b.type === "tool_use");

/** The texts and the tool results of a message. */
export const blocksIn = ({ content }: Message): string[] =>
  content.flatMap((block) => {
    if (block.type === "text") return [block.text];
    return block.type === "tool_result" && typeof block.content === "string" ? [block.content] : [];
  });

export const textIn = (content: readonly Anthropic.ContentBlock[]) =>
  content
    .flatMap((block) => (block.type === "text" ? [block.text] : []))
    .join("\n")
    .trim();

export const describeCall = ({ name, input }: Call) =>
  escapeTags(clip(`${name} ${JSON.stringify(input)}`, CALL_CHARS));

/** The calls that the model has made and that have no result yet. */
export function pendingCalls(state: Checkpoint): Call[] {
  // Results are most of the history, and not worth parsing to learn that they hold no call.
  if (state.history.at(-1)?.startsWith('{"role":"user"')) return [];
  const last = lastOf(state);
  return last ? callsIn(last) : [];
}

/** Adds to the user's turn. No reply has been built on that turn yet, so it may still grow. */
export function tell(
  state: Checkpoint,
  ...added: (string | Anthropic.TextBlockParam | Anthropic.ToolResultBlockParam)[]
): Checkpoint {
  if (added.length === 0) return state;
  const last = lastOf(state);
  const open = last?.role === "user";
  const blocks = added.map((b) => (typeof b === "string" ? { type: "text", text: b } : b));
  const message = { role: "user", content: [...(open ? last.content : []), ...blocks] };
  const earlier = open ? state.history.slice(0, -1) : state.history;
  return { ...state, history: [...earlier, JSON.stringify(message)] };
}

/** Has the model told something before its next turn, in whichever conversation that is. */
export const withNotices = (state: Checkpoint, ...notices: string[]): Checkpoint => ({
  ...state,
  notices: [...state.notices, ...notices],
});
