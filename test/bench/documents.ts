// Checks a folder of real files against its expected.json, through the command.
// Usage: tsx test/bench/documents.ts FOLDER
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { cotejo, folderWith, launch } from "../support/command.ts";

const [folder] = process.argv.slice(2);
if (!folder) throw new Error("Give a folder that holds documents and an expected.json.");
const expected = JSON.parse(readFileSync(join(folder, "expected.json"), "utf8"));
const comparable = (text) => text.normalize("NFKC").replace(/\s+/g, " ");

const env = { COTEJO_HOME: folderWith() };
const up = launch(["up", "--json"], env);
try {
  await up.ready();
  const added = await cotejo(["docs", "add", folder, "--json"], env);
  if (added.code !== 0) throw new Error(added.stderr);
  for (const { file, expect, sentence, also = [] } of expected) {
    const [{ status, reason, text }] = (await cotejo(["docs", "show", file, "--json"], env)).json;
    const missing = [sentence, ...also].filter((s) => !comparable(text).includes(comparable(s)));
    const passed =
      expect === "encrypted"
        ? status === "unread" && reason.includes("encrypted")
        : status === "read" && missing.length === 0;
    console.log(JSON.stringify({ file, expect, passed, status, reason }));
    if (!passed) process.exitCode = 1;
  }
} finally {
  await up.stop();
  rmSync(env.COTEJO_HOME, { recursive: true });
}
