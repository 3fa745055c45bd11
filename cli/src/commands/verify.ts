import type { Command } from "commander";
import type { Bundle, Verification } from "#exports";
import { plural } from "#runtime";
import { EXIT, show, type ContextOf } from "../command.ts";
import { fingerprintOf, isSigned } from "../files/signing.ts";

const PROBLEMS_SHOWN = 20;

function render({
  ok,
  digest,
  runs,
  sources,
  quotes,
  skipped,
  problems,
  signedBy,
}: Verification & { signedBy?: string | undefined }): string {
  const counts = `${plural(quotes, "quote")} and ${plural(sources, "source")}, in ${plural(runs, "run")}`;
  const more = problems.length - PROBLEMS_SHOWN;
  return [
    ok
      ? `Verified: ${counts}.`
      : `NOT verified: ${plural(problems.length, "problem")} in ${counts}.`,
    ...problems.slice(0, PROBLEMS_SHOWN).map(({ message }) => `  - ${message}`),
    more > 0 && `  and ${more} more, which --json lists.`,
    skipped > 0 && `Skipped ${plural(skipped, "quote")} that the critic itself did not confirm.`,
    signedBy && `Signed by the key ${signedBy}.`,
    `Digest: ${digest}`,
  ]
    .filter(Boolean)
    .join("\n");
}

function withSignature(found: Verification, { signature }: Bundle, key: string | undefined) {
  const signedBy =
    signature && isSigned(found.digest, signature) ? fingerprintOf(signature) : undefined;
  const message =
    signature && !signedBy
      ? "Its signature is not of these results."
      : key !== undefined && key !== signedBy && `It is not signed by the key ${key}.`;
  if (!message) return { ...found, signedBy };
  return {
    ...found,
    ok: false,
    problems: [...found.problems, { kind: "signature", message } as const],
  };
}

export function addVerify(program: Command, contextOf: ContextOf): void {
  program
    .command("verify")
    .description("recheck the quotes and hashes of an evidence bundle, offline")
    .argument("<file>", "from `cotejo runs export --format bundle`, or from the console")
    .option("--key <fingerprint>", "require a signature by this key")
    .action(async (path: string, { key }: { key?: string }, command: Command) => {
      const context = contextOf(command);
      const { readBundle } = await import("../files/bundle.ts");
      const { verifyBundle } = await import("#exports");
      const bundle = await readBundle(path);
      const verification = withSignature(verifyBundle(bundle), bundle, key);
      show(context, verification, render);
      if (!verification.ok) process.exitCode = EXIT.failed;
    });
}
