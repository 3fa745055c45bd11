import { expect, it } from "vitest";
import { chunkContents } from "./chunking.ts";
import { readContents } from "./read.ts";

/** The passages that can be an answer. */
async function passagesOf(text, format = "markdown") {
  const { documents } = chunkContents(await readContents({ format, bytes: Buffer.from(text) }));
  return documents[0].passages.filter(({ aside }) => !aside);
}

it("keeps front matter, headings and struck words out of what can be quoted", async () => {
  const passages = await passagesOf(
    "---\nfee: 10\n---\n# Fees\n\n## Empty\n\n## Late\n\nThe fee is ~~12~~ 15 euros.\n\n- [x] Paid\n",
  );
  expect(passages).toMatchObject([
    {
      text: "The fee is 15 euros.\n\n- ☒ Paid",
      structure: { marks: [{ section: ["Fees", "Late"] }] },
    },
  ]);
});

it("takes a short line over prose in a text file for its heading", async () => {
  expect(await passagesOf("REFUNDS\nThey are paid in ten days.\n", "text")).toMatchObject([
    { heading: "REFUNDS", text: "They are paid in ten days." },
  ]);
});

it("keeps a pipe table's empty cells, escaped bars and groups in their places", async () => {
  const [{ structure }] = await passagesOf(
    "| Item | Old | New |\n|-|-|-|\n| **Tools:** | | |\n| Saw \\| file | | 9 |\n| Awl | 2 | 3 |\n",
  );
  expect(structure.table).toMatchObject({
    columns: [["Item"], ["Old"], ["New"]],
    rows: [
      { groups: ["Tools"], values: ["Saw | file", "", "9"] },
      { groups: ["Tools"], values: ["Awl", "2", "3"] },
    ],
  });
});

it("gives each row of an HTML table its merged label and headers", async () => {
  const [table, after] = await passagesOf(
    "<table><tr><th>Site<th>Shift<th>Staff</tr>\n\n" +
      '<tr><td rowspan="2">Mill</td><td>Day</td><td>8</td></tr>\n' +
      "<tr><td>Night</td><td>3</td></tr></table>\n\nShifts change at six.\n",
  );
  expect(table.text).toContain("| Site: Mill | Shift: Night | Staff: 3 |");
  expect(after.text).toBe("Shifts change at six.");
});
