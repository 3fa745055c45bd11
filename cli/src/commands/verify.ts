import type { Command } from "commander";
import type { Verification } from "#exports";
import { plural } from "#runtime";
import { EXIT, show, type ContextOf } from "../command.ts";

const PROBLEMS_SHOWN = 20;

function render({ ok, digest, runs, sources, quotes, skipped, problems }: Verification): string {
  const counts = `${plural(quotes, "quote")} and ${plural(sources, "source")}, in ${plural(runs, "run")}`;
  const more = problems.length - PROBLEMS_SHOWN;
  return [
    ok
      ? `Verified: ${counts}.`
      : `NOT verified: ${plural(problems.length, "problem")} in ${counts}.`,
    ...problems.slice(0, PROBLEMS_SHOWN).map(({ message }) => `  - ${message}`),
    more > 0 && `  and ${more} more, which --json lists.`,
    skipped > 0 && `Skipped ${plural(skipped, "quote")} that the critic itself did not confirm.`,
    `Digest: ${digest}`,
  ]
    .filter(Boolean)
    .join("\n");
}

export function addVerify(program: Command, contextOf: ContextOf): void {
  program
    .command("verify")
    .description("recheck the quotes and hashes of an evidence bundle, offline")
    .argument("<file>", "from `cotejo runs export --format bundle`, or from the console")
    .action(async (path: string, _options, command: Command) => {
      const context = contextOf(command);
      const { readBundle } = await import("../files/bundle.ts");
      const { verifyBundle } = await import("#exports");
      const verification = verifyBundle(await readBundle(path));
      show(context, verification, render);
      if (!verification.ok) process.exitCode = EXIT.failed;
    });
}
