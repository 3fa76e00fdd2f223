import { unlessBlocked } from "./storage.ts";

const KEY = "veto.token.v1";
/** Changes at each sign-out, so that a tab which slept through one notices when it next loads. */
const ROUND = "veto.signed-out.v1";

const tabs = new BroadcastChannel("veto.sign-out");

export function savedToken(): string | null {
  const ofThisTab = unlessBlocked(() =>
    sessionStorage.getItem(ROUND) === (localStorage.getItem(ROUND) ?? "") ? sessionStorage.getItem(KEY) : null,
  );
  return ofThisTab ?? unlessBlocked(() => localStorage.getItem(KEY));
}

/** Unless it is to be remembered, the token goes when its tab closes. */
export function saveToken(token: string, remember: boolean): void {
  unlessBlocked(() => {
    (remember ? localStorage : sessionStorage).setItem(KEY, token);
    sessionStorage.setItem(ROUND, localStorage.getItem(ROUND) ?? "");
  });
}

export function forgetToken(token: string): void {
  unlessBlocked(() => {
    sessionStorage.removeItem(KEY);
    if (localStorage.getItem(KEY) === token) localStorage.removeItem(KEY);
  });
}

export function signOutEverywhere(): void {
  tabs.postMessage(null);
  unlessBlocked(() => {
    localStorage.removeItem(KEY);
    localStorage.setItem(ROUND, String(Date.now()));
  });
}

/** Returns the function that stops listening. */
export function onSignOutElsewhere(listener: () => void): () => void {
  tabs.addEventListener("message", listener);
  return () => tabs.removeEventListener("message", listener);
}
