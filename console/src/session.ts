import { createContext } from "preact";
import { useContext } from "preact/hooks";
import { Store } from "./store.ts";

const ROLES = ["reader", "asker", "reviewer", "operator"] as const;
export type Role = (typeof ROLES)[number];

export interface Me {
  readonly id: string;
  readonly tenant: string;
  readonly user?: string;
  readonly role: Role;
}

export const NOBODY: Me = { id: "", tenant: "", role: "reader" };
export const MeContext = createContext(NOBODY);
export const useMe = () => useContext(MeContext);

/** Each role includes those before it. */
export const useRole = (role: Role) => ROLES.indexOf(useMe().role) >= ROLES.indexOf(role);

interface Session {
  readonly token: string | null;
  readonly refused?: boolean;
}

export const session = new Store<Session>({ token: localStorage.getItem("token") });

export function signIn(token: string): void {
  localStorage.setItem("token", token);
  session.set({ token });
}

export function signOut(refused = false): void {
  localStorage.removeItem("token");
  session.set({ token: null, refused });
}

/** Takes a token from either link of `cotejo up`, and keeps it out of the address bar. */
export function signInFromLink(): void {
  const url = new URL(document.URL);
  const inHash = new URLSearchParams(url.hash.slice(1)).get("token");
  if (inHash) {
    url.hash = "";
    history.replaceState(null, "", url);
    signIn(inHash);
  }
  if (!url.password) return;
  if (!inHash) signIn(url.password);
  // History refuses to change an address's credentials, so this takes a new load.
  location.replace(location.origin + url.pathname + url.hash);
}
