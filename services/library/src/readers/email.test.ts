import { expect, it } from "vitest";
import { pdfOf } from "../../../../test/support/documents.ts";
import { readAs } from "../../../../test/support/reading.ts";

const HEADERS = "From: Pier <pier@example.org>\nSubject: =?utf-8?Q?Ma=C3=B1ana?=\n";
const attached = (name, content) =>
  `Content-Disposition: attachment; filename="${name}"\nContent-Type: application/octet-stream\n` +
  `Content-Transfer-Encoding: base64\n\n${Buffer.from(content).toString("base64")}`;
const messageOf = (parts, edge = "edge") =>
  `${HEADERS}Content-Type: multipart/mixed; boundary=${edge}\n\n` +
  `${parts.map((part) => `--${edge}\n${part}\n`).join("")}--${edge}--\n`;

it("reads a message with each attachment under its name, and names those that it cannot", async () => {
  const { text, reason, sectionOf, passages } = await readAs(
    "a.eml",
    messageOf([
      "Content-Type: text/html\n\n<p>We sail at <s>six</s> seven.</p>",
      attached("trips.csv", "Boat,Trips\nTern,4"),
      attached("rules.pdf", await pdfOf([["Dogs stay ashore."], ["Cats may board."]])),
      attached("photos.zip", "PK"),
      `Content-Type: message/rfc822\n\n${HEADERS}\n> The gate\n> is shut.`,
    ]),
  );
  expect(sectionOf("We sail at seven.")).toEqual(["Mañana"]);
  expect(sectionOf("Cats may board.")).toEqual(["rules.pdf", "p. 2"]);
  expect(text).toContain("The gate\nis shut.");
  expect(reason).toMatch(/^Attachment photos\.zip: .*Unpack/);
  const { text: table, structure } = passages.find((passage) => passage.structure?.table);
  const [{ start, end }] = structure.table.rows;
  expect(table.slice(start, end)).toBe("| Boat: Tern | Trips: 4 |");
});

it("stops at messages that are attached too deeply", async () => {
  let message = `${HEADERS}\nThe gate is shut.`;
  for (let depth = 0; depth < 7; depth++) message = messageOf([attached("a.eml", message)]);
  expect((await readAs("a.eml", message)).reason).toContain("inside too many messages");
});

it("refuses text that is no message", async () => {
  expect((await readAs("a.eml", "Only some words.")).status).toBe("unread");
});
