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
  /** A link had a token that was not accepted, and the session went on. */
  readonly badLink?: boolean;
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

/** All tabs share one session. The browser tells every tab but the one that changed it. */
export function followOtherTabs(): void {
  const token = localStorage.getItem("token");
  if (token !== session.value.token) session.set({ token });
}

/** A link replaces a session only with a token that the gateway has accepted. */
async function signInIfValid(token: string): Promise<void> {
  if (!session.value.token || token === session.value.token) return signIn(token);
  const me = new URL("v1/me", location.origin + location.pathname);
  const isValid = await fetch(me, { headers: { authorization: `Bearer ${token}` } }).then(
    ({ ok }) => ok,
    () => false,
  );
  if (isValid) signIn(token);
  else session.set({ ...session.value, badLink: true });
}

/** Takes a token from either link of `cotejo up`, and keeps it out of the address bar. */
export async function signInFromLink(): Promise<void> {
  const url = new URL(document.URL);
  const inHash = new URLSearchParams(url.hash.slice(1)).get("token");
  if (inHash) {
    url.hash = "";
    history.replaceState(null, "", url);
  } else if (session.value.badLink) session.set({ token: session.value.token });
  const token = inHash || url.password;
  if (token) await signInIfValid(token);
  // History refuses to change an address's credentials, so this takes a new load.
  if (url.password) location.replace(location.origin + url.pathname + url.hash);
}
