// A result in the formats that a browser cannot make for itself.
import { Readable } from "node:stream";
import { z } from "zod";
import { GetRun, GetStanding, Name } from "#contracts";
import { withChangedSources } from "#exports";
import { CotejoError, invalid } from "#runtime";
import { LIBRARY_TIMEOUT_MS, operation } from "./route.ts";

export const downloadPrinted = operation({
  name: "printRun",
  honoursLimits: true,
  summary: "A finished run or report as a Word file or a PDF.",
  input: z.object({
    id: Name,
    format: z.enum(["docx", "pdf"]),
    language: z.enum(["en", "es"]).optional().describe("Of the headings. Default: the question's"),
  }),
  async download({ id, format, language }, { client }) {
    const { result } = await client.call(GetRun, { id });
    if (!result) throw new CotejoError("conflict", `Run ${id} has not finished.`);
    if (result.rows) throw invalid(`Run ${id} is a batch. Use cotejo runs export --batch.`);
    const results = await withChangedSources([result], (evidence) =>
      client.call(GetStanding, { evidence }, LIBRARY_TIMEOUT_MS),
    );
    const { printed } = await import("#printing");
    const bytes = await printed(results, format, language);
    return { name: `${id}.${format}`, bytes: bytes.length, chunks: Readable.from([bytes]) };
  },
});
