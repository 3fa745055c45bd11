import { StoreToolOutput } from "#contracts";
import type { Stop } from "#runtime";
import type { Library } from "./library.ts";
import { single, wholeOf } from "../readers/contents.ts";
import { chunkContents } from "../readers/chunking.ts";
import { sentOf } from "../snapshots/snapshots.ts";

const MAX_PASSAGES = 500;

/** Stores the output of the tools that the operator has declared sources. */
export const serveToolOutputs = ({ worker, snapshots }: Library): Stop =>
  worker.bus.serve(StoreToolOutput, async ({ source, text: given }, tenant) => {
    const text = given.toWellFormed();
    const [cut] = chunkContents(single({ title: "", text, sections: wholeOf(text) })).documents;
    if (!cut) return { passages: [], whole: false };
    await snapshots.add(tenant, cut);
    const { snapshot, passages } = cut;
    return {
      passages: passages
        .slice(0, MAX_PASSAGES)
        .map((passage) => ({ ...sentOf(passage), source, snapshot })),
      whole: passages.length <= MAX_PASSAGES,
    };
  });
