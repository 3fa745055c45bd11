import { chromium } from "playwright-core";
import { findChromium } from "./find-chromium.js";

/** The flags keep it from calling its maker's hosts. */
export const launchChromium = () =>
  chromium.launch({
    executablePath: findChromium(),
    args: [
      "--disable-gpu",
      "--disable-quic",
      "--no-first-run",
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-sync",
    ],
  });
