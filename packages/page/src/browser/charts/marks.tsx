import type { VNode } from "preact";
import { count, sum } from "../data/format.ts";

/** Beyond this many points, dots would hide the line. */
const MOST_DOTS = 20;
const WIDEST_BAR = 36;

export interface Series {
  name: string;
  /** An outcome, an owner or `accent`: styles/tones.css gives each a colour. */
  tone: string;
  values: number[];
  /** The reviews behind one value, or behind all of them. */
  link?(position?: number): string;
}

export interface Plot {
  x(position: number): number;
  y(value: number): number;
  series: Series[];
}

export function Bars({ x, y, series }: Plot): VNode {
  const width = Math.min((x(1) - x(0)) * 0.78, WIDEST_BAR);
  return (
    <>
      {series.map(({ name, tone, values }, layer) => {
        const bars = values.map((value, at) => {
          const floor = sum(series.slice(0, layer).map((below) => below.values[at] ?? 0));
          return value === 0 ? "" : `M${x(at + 0.5) - width / 2} ${y(floor)}V${y(floor + value)}h${width}V${y(floor)}z`;
        });
        return <path key={name} class="bars" data-tone={tone} d={bars.join("")} />;
      })}
    </>
  );
}

export function Line({ x, y, series }: Plot): VNode {
  return (
    <>
      {series.map(({ name, tone, values }) => {
        const points = values.map((value, at) => `${x(at + 0.5)},${y(value)}`).join(" ");
        return (
          <g key={name} data-tone={tone}>
            <polygon class="area" points={`${x(0.5)},${y(0)} ${points} ${x(values.length - 0.5)},${y(0)}`} />
            <polyline class="line" points={points} />
            {values.length <= MOST_DOTS &&
              values.map((value, at) => <circle key={at} cx={x(at + 0.5)} cy={y(value)} r={3.5} />)}
          </g>
        );
      })}
    </>
  );
}

/** Each series with its total, as a link to the reviews behind it. */
export function Legend({ series }: { series: Series[] }): VNode {
  return (
    <ul class="legend">
      {series.map(({ name, tone, values, link }) => (
        <li key={name}>
          <a class="keyed" data-tone={tone} href={link?.()}>
            {name} <b>{count(sum(values))}</b>
          </a>
        </li>
      ))}
    </ul>
  );
}

/** A series in small, with no axes. Those that share a `top` can be compared. */
export function Sparkline({ series, top }: { series: Series; top: number }): VNode {
  const { length } = series.values;
  return (
    <svg class="spark" viewBox="0 0 120 22" preserveAspectRatio="none" aria-hidden="true">
      <Bars x={(at) => (at * 120) / length} y={(value) => 22 - (value * 22) / top} series={[series]} />
    </svg>
  );
}
