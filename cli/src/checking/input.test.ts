import { Readable } from "node:stream";
import { expect, it, onTestFinished, vi } from "vitest";
import { reportInput } from "./input.ts";

it("stops reading standard input at a report's limit", async () => {
  function* endless() {
    for (;;) yield Buffer.alloc(2 ** 16, "A claim. ");
  }
  const stdin = vi.spyOn(process, "stdin", "get").mockReturnValue(Readable.from(endless()));
  onTestFinished(() => stdin.mockRestore());
  await expect(reportInput("-", false)).rejects.toThrow("it is over 4 MiB");
});
