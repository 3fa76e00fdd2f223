import type { Stats } from "@veto/core";
import { scaleLinear, scaleTime } from "d3-scale";
import { dateAndTime } from "../data/format.ts";
import type { Axis } from "./chart.tsx";

/** Ticks fall on round times of the reader's own zone. */
export function timeAxis({ buckets, bucket_s }: Stats): Axis {
  const start = Date.parse(buckets[0]?.start ?? "");
  const scale = scaleTime([start, start + buckets.length * bucket_s * 1000], [0, buckets.length]);
  return {
    names: buckets.map((bucket) => dateAndTime(bucket.start)),
    ticks: (most) => scale.ticks(most).map((time) => ({ at: scale(time), label: tickLabel(time) })),
  };
}

function tickLabel(time: Date): string {
  return time.getHours() === 0 && time.getMinutes() === 0
    ? time.toLocaleDateString(undefined, { month: "short", day: "numeric" })
    : time.toLocaleTimeString(undefined, { timeStyle: "short", hourCycle: "h23" });
}

/** An axis of numbered things, some of which may be left out. */
export function numberedAxis(noun: string, numbers: number[]): Axis {
  return {
    names: numbers.map((number) => `${noun} ${number}`),
    ticks: (most) =>
      scaleLinear([1, numbers.length], [0, 1])
        .ticks(2 * most)
        .filter(Number.isInteger)
        .map((place) => ({ at: place - 0.5, label: String(numbers[place - 1]) })),
  };
}
