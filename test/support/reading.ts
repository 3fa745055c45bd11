import { formatOf } from "#contracts";
import { chunkContents } from "../../services/library/src/readers/chunking.ts";
import { readContents } from "../../services/library/src/readers/read.ts";

/** What the reader makes of a file. `sectionOf` gives the labels above some of its words. */
export async function readAs(name, content) {
  const contents = await readContents({ format: formatOf(name), bytes: Buffer.from(content) });
  const { text, sections } = contents.documents[0] ?? { text: "", sections: [] };
  const marks = sections.flatMap((section) => section.marks ?? []);
  const markOf = (words) => marks.findLast(({ start }) => start <= text.indexOf(words));
  return {
    ...contents,
    text,
    lines: text.split("\n").filter((line) => line.trim()),
    passages: chunkContents(contents).documents[0]?.passages,
    sectionOf: (words) => markOf(words)?.section,
    pageOf: (words) => markOf(words)?.page,
  };
}
