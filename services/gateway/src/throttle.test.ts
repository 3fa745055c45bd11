import fc from "fast-check";
import { expect, it } from "vitest";
import { RateLimit } from "./throttle.ts";

const refusalOf = (limit, now) => {
  try {
    return limit.take("token", now);
  } catch (error) {
    return error;
  }
};

it("admits no more than the burst and the refill, and admits again after Retry-After", () => {
  const gaps = fc.array(fc.nat(3_000), { maxLength: 200, size: "max" });
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 40 }), gaps, (perMinute, pauses) => {
      const limit = new RateLimit(perMinute);
      let [now, admitted, last] = [0, 0, undefined];
      for (const pause of pauses) if (!(last = refusalOf(limit, (now += pause)))) admitted++;
      expect(admitted).toBeLessThanOrEqual(perMinute * (1 + now / 60_000) + 1e-9);
      expect(admitted).toBeGreaterThanOrEqual(Math.min(perMinute, pauses.length));
      const retryAt = now + Number(last?.headers["retry-after"] ?? 60) * 1_000 + 1;
      expect(refusalOf(limit, retryAt)).toBeUndefined();
    }),
    { seed: 1 },
  );
});
