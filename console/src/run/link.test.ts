import { expect, it } from "vitest";
import { pathOfRun } from "./link.ts";

it.each([
  ["ab-12", "runs/ab-12"],
  ["http://localhost:4100/#/runs/ab-12?show=1f.2e", "runs/ab-12?show=1f.2e"],
  ["https://example.com/cotejo/#/checklists/b1", "checklists/b1"],
  ["http://localhost:4100/v1/runs/ab-12/events", "runs/ab-12"],
  ["no/run?", "runs/no%2Frun%3F"],
])("opens %s", (pasted, path) => expect(pathOfRun(pasted)).toBe(path));
