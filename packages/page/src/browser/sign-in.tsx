import type { TargetedSubmitEvent, VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { Api, ApiError } from "./data/api.ts";
import { useOnce } from "./data/use-live.ts";
import { useTitle } from "./parts/heading.tsx";

const NOT_ACCEPTED = "That token is not accepted. It may be mistyped or revoked.";
/** The producer names a failure in the address by a code, so that a link cannot put words on this page. */
const FORGE_FAILURES = new Map([
  ["denied", "The forge did not let you in."],
  ["expired", "Signing in took too long. Try again."],
  ["failed", "Signing in through the forge failed. Try again, or ask an operator."],
]);

function forgeFailure(): string {
  return FORGE_FAILURES.get(new URLSearchParams(location.search).get("sign_in_error") ?? "") ?? "";
}

interface Props {
  notice: string;
  onSignIn(token: string, remember: boolean): void;
}

export function SignIn({ notice, onSignIn }: Props): VNode {
  const [problem, setProblem] = useState(notice || forgeFailure());
  const forges = useOnce(["forges"], (signal) => new Api(null).signInForges(signal)).data ?? [];
  const [busy, setBusy] = useState(false);
  useTitle("Sign in");
  useEffect(() => {
    if (forgeFailure()) history.replaceState(history.state, "", location.pathname + location.hash);
  }, []);

  async function submit(event: TargetedSubmitEvent<HTMLFormElement>): Promise<void> {
    event.preventDefault();
    const form = new FormData(event.currentTarget);
    const token = String(form.get("token"))
      .trim()
      .replace(/^Bearer\s+/i, "");
    setBusy(true);
    const objection = await objectionTo(token);
    setBusy(false);
    if (objection) setProblem(objection);
    else onSignIn(token, form.has("remember"));
  }

  return (
    <main class="sign-in">
      <form class="card" onSubmit={submit}>
        <img src="page/icon.svg" alt="" width="40" height="40" />
        <h1>Sign in to Veto</h1>
        {forges.map((name) => (
          <a
            key={name}
            class="forge"
            href={`auth/${encodeURIComponent(name)}/start?next=${encodeURIComponent(location.hash)}`}
          >
            Sign in with {name}
          </a>
        ))}
        <label class="field">
          Token
          <input name="token" type="password" autocomplete="current-password" required autofocus />
        </label>
        <label class="tick">
          <input name="remember" type="checkbox" /> Stay signed in on this device
        </label>
        {problem && (
          <p class="notice" role="alert">
            {problem}
          </p>
        )}
        <button type="submit" class="primary" aria-busy={busy}>
          {busy ? "Signing in…" : "Sign in"}
        </button>
        <p class="quiet">
          Any token with the <code>read</code> scope works. An operator makes one with <code>veto token create</code>.
        </p>
      </form>
    </main>
  );
}

async function objectionTo(token: string): Promise<string | undefined> {
  // fetch throws on a header with other characters, which would look like an outage.
  if (!/^[ -~]+$/.test(token)) return NOT_ACCEPTED;
  try {
    const { scopes } = await new Api(token).me();
    return scopes.includes("read") || scopes.includes("admin") ? undefined : "That token lacks the read scope.";
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    return error.status === 401 ? NOT_ACCEPTED : error.message;
  }
}
