import which from "which";

const { CHROMIUM } = process.env;

export const findChromium = () =>
  (CHROMIUM ? [CHROMIUM] : ["chromium", "chromium-browser", "google-chrome"])
    .map((name) => which.sync(name, { nothrow: true }))
    .find(Boolean);
