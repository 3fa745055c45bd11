// Runs the commands of docs/tutorial.md as they are written there.
import { exec } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { tinyLanguageModel } from "./fakes/tiny-language-model.ts";
import { startHub } from "./fakes/tiny-models.ts";
import { CLI, INHERITED } from "./support/command.ts";
import { scratch, startSystem } from "./support/system.ts";

const PAGE = readFileSync(new URL("../docs/tutorial.md", import.meta.url), "utf8");
const STEPS = Array.from(PAGE.matchAll(/```console\n(.*?)```/gs))
  .flatMap(([, block]) => block.split(/^\$ /m).slice(1))
  .map((step) => {
    const [command, ...shown] = step.trim().split("\n");
    return { command, shown: shown.filter((line) => line !== "…") };
  });

it("does what the tutorial shows", async () => {
  const hub = await startHub({ "test/tiny": tinyLanguageModel() });
  const local = {
    HF_ENDPOINT: hub.url,
    COTEJO_ANSWER_MODEL: "test/tiny",
    COTEJO_ANSWER_THREADS: "1",
  };
  const system = await startSystem({ documents: {}, env: { ...local, XDG_CACHE_HOME: scratch() } });
  await system.spawn("answerer");
  const env = { ...INHERITED, ...system.env };
  let cwd = scratch();
  const run = (command) =>
    new Promise((resolve) =>
      exec(
        `${command.replace("cotejo", `"${process.execPath}" "${CLI}"`)} 2>&1`,
        { cwd, env },
        (error, output) => resolve({ code: error?.code ?? 0, output }),
      ),
    );

  expect(STEPS).toHaveLength(7);
  for (const { command, shown } of STEPS) {
    const [program, verb] = command.split(" ");
    if (program === "cd") {
      cwd = join(cwd, verb);
      continue;
    }
    const { code, output } = await run(command);
    // The tiny model knows nothing, so its answers are not those of the page.
    const written = / -o (\S+)/.exec(command)?.[1];
    for (const line of written ? [`Wrote ${written}`] : shown) expect(output).toContain(line);
    expect(code).toBe(verb === "check" ? 1 : 0);
  }
  expect(readdirSync(cwd)).toEqual(expect.arrayContaining(["filled.xlsx", "overview.docx"]));

  const draft = join(cwd, "draft.md");
  writeFileSync(draft, readFileSync(draft, "utf8").replace("12", "24"));
  expect(await run("cotejo check draft.md")).toMatchObject({ code: 0 });
}, 300_000);
