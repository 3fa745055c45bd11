import which from "which";

export const findChromium = () =>
  process.env.CHROMIUM ??
  ["chromium", "chromium-browser", "google-chrome"]
    .map((name) => which.sync(name, { nothrow: true }))
    .find(Boolean);
