import type { Stats } from "@veto/core";
import type { VNode } from "preact";
import type { Series } from "../charts/marks.tsx";
import { count, duration, share, sum } from "../data/format.ts";
import { listLink } from "../data/route.ts";
import { byOutcome, byOwner, linkTo, totalOf } from "./figures.ts";

export function Tiles({ stats, span }: { stats: Stats; span: string }): VNode {
  const outcomes = byOutcome(stats);
  const finished = sum(outcomes.map(totalOf));
  const rejected = totalFor(outcomes, "rejected");
  const faults = totalFor(byOwner(stats), "environment");
  return (
    <div class="tiles">
      <Tile name="Finished" value={finished} note={`in the last ${span}`} link={linkTo(stats, {})} />
      <Tile
        name="In flight"
        value={stats.in_flight}
        note={stats.in_flight === 0 ? "nothing is waiting" : `the oldest for ${duration(stats.oldest_age_s * 1000)}`}
        link={listLink({ state: "in_flight" })}
      />
      <Tile
        name="Rejected"
        tone="rejected"
        value={rejected}
        note={`${share(rejected, finished)} of those finished`}
        link={linkTo(stats, { outcome: "rejected" })}
      />
      <Tile
        name="Environment faults"
        tone="environment"
        value={faults}
        note={faults === 0 ? `none in the last ${span}` : "not caused by the changes"}
        link={linkTo(stats, { owner: "environment" })}
      />
    </div>
  );
}

function totalFor(all: Series[], tone: string): number {
  return sum(all.filter((series) => series.tone === tone).map(totalOf));
}

function Tile(props: { name: string; value: number; note: string; link: string; tone?: string }): VNode {
  return (
    <a class="card tile" href={props.link}>
      <span class={props.tone && "keyed"} data-tone={props.tone}>
        {props.name}
      </span>{" "}
      <strong>{count(props.value)}</strong> <span class="quiet">{props.note}</span>
    </a>
  );
}
