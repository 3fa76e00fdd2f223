import { QueryClient, QueryClientProvider } from "@tanstack/preact-query";
import type { VNode } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import { Api } from "./data/api.ts";
import { forgetToken, onSignOutElsewhere, savedToken, saveToken, signOutEverywhere } from "./data/token.ts";
import { Shell } from "./shell.tsx";
import { SignIn } from "./sign-in.tsx";

/** Whether the browser believes itself online says nothing about a producer on the same network. */
const defaultOptions = { queries: { networkMode: "always" }, mutations: { networkMode: "always" } } as const;

export function App(): VNode {
  const [token, setToken] = useState(savedToken);
  const [notice, setNotice] = useState("");

  const signIn = (given: string, remember: boolean): void => {
    saveToken(given, remember);
    setToken(given);
  };
  const leave = (why: string): void => {
    if (token !== null) forgetToken(token);
    setNotice(why);
    setToken(null);
  };
  const signOut = (): void => {
    signOutEverywhere();
    leave("");
  };
  useEffect(() => onSignOutElsewhere(() => leave("")), [token]);
  // Each token has a cache of its own, so that one tenant's data never shows under another's name.
  const session = useMemo(
    () =>
      token !== null && {
        api: new Api(token, () => leave("Your token is no longer accepted. Sign in again.")),
        cache: new QueryClient({ defaultOptions }),
      },
    [token],
  );

  if (!session) return <SignIn notice={notice} onSignIn={signIn} />;
  return (
    <QueryClientProvider client={session.cache}>
      <Shell api={session.api} onSignOut={signOut} />
    </QueryClientProvider>
  );
}
