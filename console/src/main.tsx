import { render } from "preact";
import { App } from "./app.tsx";
import { followAddress } from "./router.ts";
import { signInFromLink } from "./session.ts";
import { applyTheme } from "./theme.ts";

function onAddress(): void {
  signInFromLink();
  followAddress();
}

addEventListener("hashchange", onAddress);
// A file that misses the drop zone would otherwise replace the console.
for (const type of ["dragover", "drop"] as const) {
  addEventListener(type, (event) => {
    if (event.dataTransfer?.types.includes("Files")) event.preventDefault();
  });
}
onAddress();
applyTheme();
render(<App />, document.body);
