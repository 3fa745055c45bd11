import { Store } from "./store.ts";

const system = matchMedia("(prefers-color-scheme: dark)");

export const dark = new Store(system.matches);

export function applyTheme(): void {
  const chosen = localStorage.getItem("theme");
  document.documentElement.style.colorScheme = chosen ?? "";
  dark.set(chosen ? chosen === "dark" : system.matches);
}
system.addEventListener("change", applyTheme);

/** Switching back to the system's theme follows the system again. */
export function switchTheme(): void {
  if (dark.value === system.matches) localStorage.setItem("theme", dark.value ? "light" : "dark");
  else localStorage.removeItem("theme");
  applyTheme();
}
