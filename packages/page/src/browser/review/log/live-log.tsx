import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import type { Api } from "../../data/api.ts";
import { useLive } from "../../data/use-live.ts";
import { Card } from "../../parts/card.tsx";
import { LogLines } from "./lines.tsx";
import { linesOf } from "./text.ts";

const REFRESH_MS = 1000;
const KEPT_CHARACTERS = 2_000_000;
const GAP = "[veto: earlier output is left out of the live log]\n";

/** The review's own status warns of an outage, so this only keeps what it has. */
export function LiveLog({ api, id }: { api: Api; id: string }): VNode {
  const live = useLive<{ text: string; cursor: string }>(
    ["live-log", id],
    async (signal, previous) => {
      const { text, cut, next_cursor } = await api.liveLog(id, previous?.cursor, signal);
      const before = previous?.text ?? "";
      const all = cut ? `${before.replace(/(?<=[^\n])$/, "\n")}${GAP}${text}` : before + text;
      return { text: all.length > KEPT_CHARACTERS ? GAP + all.slice(-KEPT_CHARACTERS / 2) : all, cursor: next_cursor };
    },
    () => REFRESH_MS,
  );
  const text = live.data?.text ?? "";
  const lines = useMemo(() => linesOf(text), [text]);
  return (
    <Card title="Live log">
      {lines.length > 0 ? <LogLines lines={lines} /> : <p class="empty">No command has printed anything yet.</p>}
    </Card>
  );
}
