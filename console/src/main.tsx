import { render } from "preact";
import { App } from "./app.tsx";
import { followAddress } from "./router.ts";
import { followOtherTabs, signInFromLink } from "./session.ts";
import { applyTheme } from "./theme.ts";

function onAddress(): void {
  void signInFromLink();
  followAddress();
}

addEventListener("hashchange", onAddress);
// The browser says nothing of a link to the address that is open.
addEventListener("click", ({ target }) => {
  if (target instanceof Element && target.closest("a")?.hash === location.hash) followAddress();
});
// Nor does it say what is wrong with a field that is folded away.
addEventListener(
  "invalid",
  ({ target }) => target instanceof Element && target.closest("details")?.setAttribute("open", ""),
  { capture: true },
);
// A page that comes back from the history has missed what happened meanwhile.
for (const type of ["storage", "pageshow"]) addEventListener(type, followOtherTabs);
// A file that misses the drop zone would otherwise replace the console.
for (const type of ["dragover", "drop"] as const) {
  addEventListener(type, (event) => {
    if (event.dataTransfer?.types.includes("Files")) event.preventDefault();
  });
}
onAddress();
applyTheme();
render(<App />, document.body);
