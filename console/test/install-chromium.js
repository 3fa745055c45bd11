// Installs Debian's Chromium when no browser is found, as on a new CI machine.
import { execFileSync } from "node:child_process";
import { findChromium } from "./find-chromium.js";

if (!findChromium()) {
  if (process.getuid?.() !== 0) {
    console.error(
      "Install Chromium (`sudo apt-get install chromium`), or set CHROMIUM to its path.",
    );
    process.exit(1);
  }
  const options = {
    stdio: ["ignore", "ignore", "inherit"],
    env: { ...process.env, DEBIAN_FRONTEND: "noninteractive" },
  };
  console.error("Installing Chromium…");
  execFileSync("apt-get", ["update", "-qq"], options);
  execFileSync(
    "apt-get",
    ["install", "-y", "-qq", "--no-install-recommends", "chromium", "fonts-dejavu-core"],
    options,
  );
}
