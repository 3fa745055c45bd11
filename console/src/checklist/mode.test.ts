import { expect, it } from "vitest";
import { modeFor } from "./mode.ts";

it("offers the local model for a form, unless there is a provider to choose", () => {
  const keyless = ["extractive", "local"];
  expect(modeFor("Audit.XLSX", "extractive", keyless)).toBe("local");
  expect(modeFor("questions.txt", "extractive", keyless)).toBe("extractive");
  expect(modeFor("audit.xlsx", "extractive", ["agent", ...keyless])).toBe("extractive");
});
