// A batch's questionnaire, filled with its rows as they stand now.
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { z } from "zod";
import { GetRun, GetStanding, Name } from "#contracts";
import { withChangedSources } from "#exports";
import { CotejoError } from "#runtime";
import { filledIn } from "./checklists.ts";
import { originalOf } from "./documents.ts";
import { LIBRARY_TIMEOUT_MS, operation } from "./route.ts";

export const downloadWorkbook = operation({
  name: "batchWorkbook",
  honoursLimits: true,
  summary: "A finished batch's questionnaire, filled with its answers as they stand now.",
  input: z.object({
    id: Name,
    clean: z.boolean().optional().describe("The customer's copy, without marks or remarks"),
  }),
  async download({ id, clean = false }, { client, signal }) {
    const { workbook, rows: counts } = await client.call(GetRun, { id });
    if (!workbook) throw new CotejoError("not_found", `No questionnaire is kept for run ${id}.`);
    if (counts?.ended !== counts?.total)
      throw new CotejoError("conflict", `Batch ${id} has not finished.`);
    const { set, source, layout } = workbook;
    const original = await buffer((await originalOf(client, { set, source })).chunks);
    const rows = [];
    for await (const row of client.rows(id)) rows.push(row.result);
    const results = await withChangedSources(rows, (evidence) =>
      client.call(GetStanding, { evidence }, LIBRARY_TIMEOUT_MS),
    );
    const bytes = await filledIn(
      { bytes: original, name: source, fill: { results, ...layout, clean } },
      signal,
    );
    return { name: source, bytes: bytes.length, chunks: Readable.from([bytes]) };
  },
});
