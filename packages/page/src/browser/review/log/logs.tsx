import type { Manifest } from "@veto/core";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { type Api, isAbsent } from "../../data/api.ts";
import { useOnce } from "../../data/use-live.ts";
import { Card } from "../../parts/card.tsx";
import { Loaded } from "../../parts/loaded.tsx";
import { LogLines } from "./lines.tsx";
import { type Clues, cluesFor, failureIn, linesOf, stepOf } from "./text.ts";

export function Logs({ api, manifest }: { api: Api; manifest: Manifest }): VNode | null {
  const names = Object.keys(manifest.artifacts).filter((name) => /(^|_)log$/.test(name));
  const telling = [...manifest.reasons.map((reason) => `${stepOf(reason)}_log`), "test_log"];
  const [chosen, setChosen] = useState(telling.find((name) => names.includes(name)) ?? names[0]);
  const digest = chosen && manifest.artifacts[chosen];
  if (!chosen || !digest) return null;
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
      <Log key={digest} api={api} id={manifest.id} digest={digest} clues={cluesFor(manifest, chosen)} />
    </Card>
  );
}

function Log({ api, id, digest, clues }: { api: Api; id: string; digest: string; clues: Clues }): VNode {
  const live = useOnce(["log", digest], async (signal) => {
    const lines = linesOf(await (await api.blob(id, digest, signal)).text());
    return { lines, opening: failureIn(lines, clues) };
  });
  if (isAbsent(live.error))
    return <p class="empty">This log is no longer kept. The signed result stands without it.</p>;
  return (
    <Loaded live={live}>
      {(log) => (log.lines.length > 0 ? <LogLines {...log} /> : <p class="empty">The command printed nothing.</p>)}
    </Loaded>
  );
}
