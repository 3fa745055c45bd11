import { expect, it } from "vitest";
import { nextOf } from "./reader-pool.ts";

const turn = (tenant, format, size = 1_000) => ({ tenant, format, size });
const scan = (tenant) => turn(tenant, "pdf", 20_000_000);
const long = (one) => ({ ...one, isLong: true });

it("lets small files and other tenants past a tenant's long scans", () => {
  const running = [scan("a"), turn("a", "pdf"), turn("a", "pdf")].map(long);
  const scans = [scan("a"), turn("a", "pdf")];

  expect(nextOf(scans, running)).toBeUndefined();
  expect(nextOf([...scans, turn("a", "docx")], running)).toEqual(turn("a", "docx"));
  expect(nextOf([...scans, turn("a", "docx"), scan("b")], running)).toEqual(scan("b"));
});

it("keeps places for small files however many tenants have scans, and bounds its processes", () => {
  const scans = ["a", "b", "c", "d"].map(scan).map(long);
  const small = turn("e", "pdf");

  expect(nextOf([scan("e"), small], scans)).toBe(small);
  expect(
    nextOf([small], [...scans, long(turn("a", "pdf")), long(turn("b", "pdf"))]),
  ).toBeUndefined();
  expect(
    nextOf(
      [small],
      ["a", "b"].map((one) => ({ ...scan(one), isLong: false })),
    ),
  ).toBeUndefined();
});
