// Installs Debian's Chromium when no browser is found, as on a new CI machine.
import { spawnSync } from "node:child_process";
import { findChromium } from "./find-chromium.js";

function giveUp(cause) {
  console.error(
    `${cause} Install Chromium (on Debian, \`sudo apt-get install chromium\`), or set CHROMIUM to the path of Chromium or Chrome.`,
  );
  process.exit(1);
}

function aptGet(...args) {
  const { error, status } = spawnSync("apt-get", ["-qq", ...args], {
    stdio: ["ignore", "ignore", "inherit"],
    env: { ...process.env, DEBIAN_FRONTEND: "noninteractive" },
  });
  if (error) giveUp("There is no Chromium on the PATH, and no apt-get to install it.");
  return status === 0;
}

if (!findChromium()) {
  if (process.env.CHROMIUM) giveUp(`CHROMIUM is ${process.env.CHROMIUM}, which is not a program.`);
  if (process.getuid?.() !== 0) giveUp("There is no Chromium on the PATH.");
  // One unreachable repository fails the update, and may not be the one that has Chromium.
  aptGet("update");
  console.error("Installing Chromium…");
  if (!aptGet("install", "-y", "--no-install-recommends", "chromium", "fonts-dejavu-core"))
    giveUp("apt-get could not install Chromium.");
}
