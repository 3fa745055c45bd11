// For `node --import`: puts this process's date wrong by TEST_SKEW_MS. SIGUSR2 turns ahead to behind.
let skewMs = Number(process.env.TEST_SKEW_MS ?? 0);
process.on("SIGUSR2", () => (skewMs = -skewMs));

const trueNow = Date.now;
Date.now = () => trueNow() + skewMs;
globalThis.Date = new Proxy(Date, {
  construct: (target, args, as) =>
    Reflect.construct(target, args.length > 0 ? args : [Date.now()], as),
});
