import type { Approval } from "#contracts";
import type { Words } from "./words.ts";

/** Whose answer it is, and since when. */
export const approvalWords = ({ by, at, kind, from, file }: Approval, { approval: words }: Words) =>
  [
    words[kind === "accepted" ? kind : "theirs"](by, at.slice(0, 10)),
    file && words.imported(file),
    from && words.given(from.question),
  ]
    .filter(Boolean)
    .join(" ");
