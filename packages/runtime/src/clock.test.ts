import { expect, it } from "vitest";
import { followingClock } from "./clock.ts";

it("takes the authority's date, and keeps it through a slow answer and a jump of the machine's", () => {
  let [elapsed, skewMs] = [0, 600_000];
  const date = () => 1_000_000 + elapsed;
  const clock = followingClock({ now: () => date() + skewMs, elapsed: () => elapsed });
  clock.follow(date(), 0);
  expect(clock.now() - date()).toBeLessThanOrEqual(1);

  const [read, askedAt] = [date(), elapsed];
  [elapsed, skewMs] = [elapsed + 2_000, -600_000];
  clock.follow(read, askedAt);
  expect(Math.abs(clock.now() - date())).toBeLessThanOrEqual(1);
  expect(clock.skewMs()).toBeCloseTo(-600_000, -1);
});
