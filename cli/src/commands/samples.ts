import { existsSync } from "node:fs";
import { cp } from "node:fs/promises";
import { fileURLToPath } from "node:url";
import type { Command } from "commander";
import { invalid, messageOf } from "#runtime";
import { show, type ContextOf } from "../command.ts";

/** From `dist/`, where this runs. */
const SAMPLES = fileURLToPath(new URL("../examples/sample", import.meta.url));

export function addSamples(program: Command, contextOf: ContextOf): void {
  program
    .command("samples")
    .description("copy the sample documents, questionnaire and draft to a new folder")
    .argument("[folder]", "where to put them", "sample")
    .action(async (folder: string, _options, command: Command) => {
      if (existsSync(folder)) throw invalid(`${folder} exists already. Name a new folder.`);
      await cp(SAMPLES, folder, { recursive: true }).catch((error: unknown) => {
        throw invalid(`Cannot write ${folder}: ${messageOf(error)}`);
      });
      show(contextOf(command), { folder }, () => `Copied the samples to ${folder}.`);
    });
}
