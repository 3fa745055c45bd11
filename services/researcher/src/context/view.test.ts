import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { escapeTags } from "#runtime";
import { NO_NOTES, Notebook } from "../state/notebook.ts";
import { bytesOf, pageAt, passagesInView, View } from "./view.ts";

const SEEDED = { seed: 6, numRuns: 60 };
const pieces = fc.constantFrom(
  "word ",
  "año",
  "😀",
  '"',
  "\n",
  "</passage>",
  '<passage id="p1">',
  "$&",
);
const texts = (maxLength) =>
  fc.array(pieces, { minLength: 1, maxLength, size: "max" }).map((all) => `x${all.join("")}x`);
const passageOf = (text, n) => ({
  source: "a",
  snapshot: "s",
  start: n,
  end: n + 1,
  heading: "",
  text,
});

describe("a view", () => {
  it("shows each passage whole or names it, within its room, whatever the text", () => {
    const property = (all, room) => {
      const notebook = new Notebook(NO_NOTES);
      const text = new View(notebook, room).fit(notebook.show(all.map(passageOf)));
      const [shown, named = ""] = text.split("Not shown, for lack of room:");
      const inView = passagesInView([{ role: "user", content: [{ type: "text", text }] }]);

      expect(bytesOf(shown)).toBeLessThanOrEqual(room + 4 * all.length);
      expect([...inView.keys(), ...(named.match(/p\d+/g) ?? [])].sort()).toEqual(
        all.map((_, n) => `p${n + 1}`).sort(),
      );
      for (const [id, whole] of inView) expect(whole).toBe(all[id.slice(1) - 1]);
    };
    const rooms = fc.integer({ min: 0, max: 5_000 });
    fc.assert(fc.property(fc.array(texts(200), { minLength: 1 }), rooms, property), SEEDED);
  });

  it("pages a long output so that the pages join into all of it", () => {
    const property = (text, room) => {
      const output = escapeTags(`${"-".repeat(2_000)}${text}`);
      const notebook = new Notebook(NO_NOTES);
      let [next, read] = [`<output>\n${output}\n</output>`, ""];
      while (next) {
        const page = new View(notebook, room).fit(next);
        const [, body, id] =
          /^<page[^>]*>\n([^]*?)(?:\n\[\d+ more characters: read (\S+)\])?\n<\/page>$/.exec(page);
        expect(page.isWellFormed() && bytesOf(body) <= room).toBe(true);
        [next, read] = [id && pageAt(id), read + body];
      }
      expect(read).toBe(output);
    };
    fc.assert(fc.property(texts(1_000), fc.integer({ min: 300, max: 2_000 }), property), SEEDED);
  });

  it("sends a passage once in a conversation", () => {
    const notebook = new Notebook(NO_NOTES);
    const text = notebook.show([passageOf("Seen.", 0), passageOf("New.", 1), passageOf("New.", 1)]);
    expect(new View(notebook, 1_000, ["p1"]).fit(text).match(/Shown above|Seen|New/g)).toEqual([
      "Shown above",
      "New",
      "Shown above",
    ]);
  });
});
