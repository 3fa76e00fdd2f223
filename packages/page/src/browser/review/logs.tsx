import type { Manifest } from "@veto/core";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import stripAnsi from "strip-ansi";
import { type Api, ApiError } from "../data/api.ts";
import { LOAD_ONCE, useLive } from "../data/use-live.ts";
import { Card } from "../parts/card.tsx";
import { Loaded } from "../parts/loaded.tsx";
import { LogLines } from "./log-lines.tsx";

export function Logs({ api, manifest }: { api: Api; manifest: Manifest }): VNode | null {
  const names = Object.keys(manifest.artifacts).filter((name) => /(^|_)log$/.test(name));
  const telling = [...manifest.reasons.map(({ step }) => `${step}_log`), "test_log"];
  const [chosen, setChosen] = useState(telling.find((name) => names.includes(name)) ?? names[0]);
  const digest = chosen && manifest.artifacts[chosen];
  if (!digest) return null;
  const tabs = (
    <span class="segments">
      {names.map((name) => (
        <button key={name} type="button" aria-pressed={name === chosen} onClick={() => setChosen(name)}>
          {name.replace(/_log$/, "").replaceAll("_", " ")}
        </button>
      ))}
    </span>
  );
  return (
    <Card title="Log" aside={names.length > 1 && tabs}>
      <Log key={digest} api={api} digest={digest} />
    </Card>
  );
}

function Log({ api, digest }: { api: Api; digest: string }): VNode {
  const live = useLive(digest, {
    load: async (signal) => linesOf(await (await api.blob(digest, signal)).text()),
    nextInMs: LOAD_ONCE,
  });
  if (live.error instanceof ApiError && live.error.status === 404) {
    return <p class="empty">This log is no longer kept. The signed result stands without it.</p>;
  }
  return (
    <Loaded live={live}>
      {(lines) => (lines.length > 0 ? <LogLines lines={lines} /> : <p class="empty">The command printed nothing.</p>)}
    </Loaded>
  );
}

/** A progress bar's redrawings become lines of their own, so that no output can hide what came before it. */
function linesOf(text: string): string[] {
  const plain = stripAnsi(text).trimEnd();
  return plain === "" ? [] : plain.split(/\r\n|[\r\n]/);
}
