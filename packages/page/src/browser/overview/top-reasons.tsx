import type { VNode } from "preact";
import { type Series, Sparkline } from "../charts/marks.tsx";
import { count } from "../data/format.ts";
import { reasonInfo } from "../data/words.ts";
import { OwnerBadge } from "../parts/badges.tsx";
import { totalOf } from "./figures.ts";

const SHOWN = 6;

export function TopReasons({ reasons }: { reasons: Series[] }): VNode {
  if (reasons.length === 0) return <p class="empty">No review in this time gave a reason.</p>;
  const shown = reasons.slice(0, SHOWN);
  const top = Math.max(...shown.flatMap(({ values }) => values));
  return (
    <ol class="top-reasons">
      {shown.map((series) => {
        const info = reasonInfo(series.name);
        return (
          <li key={series.name}>
            <a href={series.link?.()} title={info?.advice}>
              <code>{series.name}</code>
            </a>
            <span>{info && <OwnerBadge owner={info.owner} />}</span>
            <Sparkline series={series} top={top} />
            <b>{count(totalOf(series))}</b>
          </li>
        );
      })}
    </ol>
  );
}
