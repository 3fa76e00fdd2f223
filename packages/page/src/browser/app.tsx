import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import { Api } from "./data/api.ts";
import { forgetToken, savedToken, saveToken } from "./data/token.ts";
import { Shell } from "./shell.tsx";
import { SignIn } from "./sign-in.tsx";

export function App(): VNode {
  const [token, setToken] = useState(savedToken);
  const [notice, setNotice] = useState("");

  const signIn = (given: string, remember: boolean): void => {
    saveToken(given, remember);
    setToken(given);
  };
  const signOut = (why: string): void => {
    forgetToken();
    setNotice(why);
    setToken(null);
  };
  const api = useMemo(
    () => (token === null ? null : new Api(token, () => signOut("Your token is no longer accepted. Sign in again."))),
    [token],
  );

  return api ? <Shell api={api} onSignOut={() => signOut("")} /> : <SignIn notice={notice} onSignIn={signIn} />;
}
