import { QueryClient, QueryClientProvider } from "@tanstack/preact-query";
import type { VNode } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import { Api } from "./data/api.ts";
import { forgetToken, onSignOutElsewhere, savedToken, saveToken, signOutEverywhere } from "./data/token.ts";
import { Shell } from "./shell.tsx";
import { SignIn } from "./sign-in.tsx";

/** Whether the browser believes itself online says nothing about a producer on the same network. */
const defaultOptions = { queries: { networkMode: "always" }, mutations: { networkMode: "always" } } as const;

/** With no token, a cookie from signing in through the forge stands for the reader. No script can see whether there is one. */
type Reader = { token: string | null } | "unknown" | "nobody";

function firstReader(): Reader {
  const token = savedToken();
  return token === null ? "unknown" : { token };
}

export function App(): VNode | null {
  const [reader, setReader] = useState(firstReader);
  const [notice, setNotice] = useState("");
  const token = typeof reader === "object" ? reader.token : null;

  const signIn = (given: string, remember: boolean): void => {
    saveToken(given, remember);
    setReader({ token: given });
  };
  const leave = (why: string): void => {
    if (token !== null) forgetToken(token);
    setNotice(why);
    setReader("nobody");
  };
  const signOut = async (): Promise<void> => {
    if (token === null) await new Api(null).signOut();
    signOutEverywhere();
    leave("");
  };
  useEffect(() => onSignOutElsewhere(() => leave("")), [reader]);
  useEffect(() => {
    if (reader !== "unknown") return;
    new Api(null).me().then(
      () => setReader({ token: null }),
      () => setReader("nobody"),
    );
  }, []);
  const ended = token === null ? "Your session has ended." : "Your token is no longer accepted.";
  // Each reader has a cache of their own, so that one tenant's data never shows under another's name.
  const session = useMemo(
    () =>
      typeof reader === "object" && {
        api: new Api(token, () => leave(`${ended} Sign in again.`)),
        cache: new QueryClient({ defaultOptions }),
      },
    [reader],
  );
  const strangersCache = useMemo(() => new QueryClient({ defaultOptions }), []);

  if (reader === "unknown") return null;
  return (
    <QueryClientProvider client={session ? session.cache : strangersCache}>
      {session ? <Shell api={session.api} onSignOut={signOut} /> : <SignIn notice={notice} onSignIn={signIn} />}
    </QueryClientProvider>
  );
}
