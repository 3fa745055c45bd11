import type { BodyOf, Draft } from "#contracts";
import { oneLine } from "#runtime";
import { passingNote } from "./terminal.ts";

/** Shows the end of what the model is writing, on a line that the next output replaces. */
export function draftShower(): (draft: BodyOf<typeof Draft>) => void {
  let [current, written] = ["", ""];
  return ({ reply, block, kind, tool, text }) => {
    const key = `${reply}.${block}`;
    written = key === current ? written + text : text;
    current = key;
    if (kind === "discarded") passingNote("", "");
    else
      passingNote(`  unchecked draft${tool ? ` (${tool})` : ""}: `, oneLine(written.slice(-400)));
  };
}
