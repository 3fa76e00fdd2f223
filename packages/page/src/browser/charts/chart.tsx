import { scaleLinear } from "d3-scale";
import type { RefObject, TargetedKeyboardEvent, TargetedPointerEvent, VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { sum } from "../data/format.ts";
import { Bars, Line, type Plot, type Series } from "./marks.tsx";

const MARGIN = { top: 10, right: 8, bottom: 24, left: 40 };
const TICK_SPACING = 80;
const TIP_PX = 160;
/** A bar on a phone is a few pixels wide, so a tap that misses by this much still means it. */
const FINGER_PX = 16;
const HINTS = new Map([
  ["keyboard", "Press Enter"],
  ["touch", "Tap again"],
]);

export interface Axis {
  /** What to call each position. */
  names: string[];
  /** About `most` labels, each at a position that may be fractional. 0 is the left edge of the first. */
  ticks(most: number): { at: number; label: string }[];
}

interface Props {
  label: string;
  shape: "bars" | "line";
  axis: Axis;
  series: Series[];
  /** A fixed top, for values that are not counts. */
  top?: number;
  height?: number;
  whenEmpty?: string;
  /** Where a whole bar leads. Without it, a bar leads only to one of its parts, by the link of that series. */
  link?(position: number): string;
}

/** Stacked bars or a line, with a cursor that the pointer or the arrow keys move. */
export function Chart({ label, shape, axis, series, top, height = 190, whenEmpty, link }: Props): VNode {
  const [frame, width] = useWidth();
  const [cursor, setCursor] = useState<number | null>(null);
  const [input, setInput] = useState("keyboard");
  const [chosen, choose] = useState<string>();
  const opensOnClick = useRef(false);
  const last = axis.names.length - 1;
  const totals = axis.names.map((_, at) => sum(series.map(({ values }) => values[at] ?? 0)));
  const highest = Math.max(...totals);
  const x = scaleLinear([0, last + 1], [MARGIN.left, width - MARGIN.right]);
  const y = scaleLinear([0, top ?? Math.max(highest, 1)], [height - MARGIN.bottom, MARGIN.top]).nice(4);
  const plot: Plot = { x, y, series };
  const levels = y.ticks(4).filter((level) => top !== undefined || Number.isInteger(level));
  const ticks = axis.ticks(width / TICK_SPACING).filter(({ at }) => x(at) < width - 18);
  const at = cursor ?? last;
  const clamp = (position: number): number => Math.min(last, Math.max(0, position));
  const moveTo = (position: number): void => setCursor(clamp(position));
  const parts = series.filter((part) => part.link && part.values[at]);
  const part = parts.find(({ name }) => name === chosen) ?? (link ? undefined : parts[0]);
  const barLink = totals[at] ? (part?.link ?? link)?.(at) : undefined;

  function onKeyDown(event: TargetedKeyboardEvent<HTMLDivElement>): void {
    setInput("keyboard");
    if (event.key === "Enter" && barLink) location.assign(barLink);
    const layers = { ArrowUp: 1, ArrowDown: -1 }[event.key];
    if (layers && parts.length > 0) {
      event.preventDefault();
      choose(parts[Math.min((part ? parts.indexOf(part) : -1) + layers, parts.length - 1)]?.name);
    }
    const target = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: last }[event.key];
    if (target === undefined || event.altKey) return;
    event.preventDefault();
    moveTo(target);
  }
  /** A finger has no hover, so its first tap reads a bar and its second opens it. */
  function onPointer({
    type,
    clientX,
    clientY,
    currentTarget,
    pointerType,
  }: TargetedPointerEvent<HTMLDivElement>): void {
    const left = clientX - currentTarget.getBoundingClientRect().left;
    const distance = (position: number): number => Math.abs(x(position + 0.5) - left);
    const near = [...totals.keys()].filter((position) => totals[position] && distance(position) <= FINGER_PX);
    const [nearest] = pointerType === "touch" ? near.sort((a, b) => distance(a) - distance(b)) : [];
    const position = nearest ?? clamp(Math.floor(x.invert(left)));
    const level = y.invert(clientY - currentTarget.getBoundingClientRect().top);
    const heightTo = (layer: number): number =>
      sum(series.slice(0, layer + 1).map(({ values }) => values[position] ?? 0));
    const pointed = level > 0 ? series.find((_, layer) => level <= heightTo(layer)) : undefined;
    const isFirstTap = pointerType === "touch" && position !== cursor;
    if (type === "pointerdown") opensOnClick.current = !isFirstTap;
    // A second tap opens what the first one read out, and a finger is too wide for a part where the whole bar will do.
    if (pointerType !== "touch" || isFirstTap) choose(pointerType === "touch" && link ? undefined : pointed?.name);
    setInput(pointerType);
    setCursor(position);
  }
  function leave(): void {
    setCursor(null);
    choose(undefined);
  }
  const within = (offset: number): string => `${Math.min(offset + 8, width - TIP_PX)}px`;
  const readings = series.map(({ name, tone, values }) => ({
    name,
    tone,
    text: (values[at] ?? 0).toLocaleString("en"),
  }));

  return (
    <div
      class="chart"
      ref={frame}
      role="slider"
      tabIndex={0}
      aria-label={label}
      aria-valuemin={0}
      aria-valuemax={last}
      aria-valuenow={at}
      aria-valuetext={`${axis.names[at]}: ${readings.map(({ name, text }) => `${name} ${text}`).join(", ")}${part ? `. Enter lists ${part.name}` : ""}`}
      onKeyDown={onKeyDown}
      data-opens={cursor !== null && barLink !== undefined}
      onPointerMove={onPointer}
      onPointerDown={onPointer}
      onPointerLeave={({ pointerType }) => pointerType === "touch" || leave()}
      onClick={() => barLink && opensOnClick.current && location.assign(barLink)}
      onFocus={() => setCursor((position) => position ?? last)}
      onBlur={leave}
    >
      <svg height={height} aria-hidden="true">
        {levels.map((level) => (
          <g key={level} transform={`translate(0 ${y(level)})`}>
            <line class={level === 0 ? "base" : "grid"} x1={MARGIN.left} x2={width - MARGIN.right} />
            <text x={MARGIN.left - 8} dy="0.32em" text-anchor="end">
              {level.toLocaleString("en", { notation: "compact" })}
            </text>
          </g>
        ))}
        {ticks.map((tick) => (
          <g key={tick.at} transform={`translate(${x(tick.at)} ${y(0)})`}>
            <line class="base" y2={4} />
            <text y={18} text-anchor="middle">
              {tick.label}
            </text>
          </g>
        ))}
        {cursor !== null && (
          <rect class="cursor" x={x(at)} width={x(1) - x(0)} y={MARGIN.top} height={y(0) - MARGIN.top} />
        )}
        {shape === "bars" ? <Bars {...plot} /> : <Line {...plot} />}
      </svg>
      {highest === 0 && whenEmpty && <p class="nothing">{whenEmpty}</p>}
      {cursor !== null && (
        <div class="tip" style={at > last / 2 ? { right: within(width - x(at)) } : { left: within(x(at + 1)) }}>
          <strong>{axis.names[at]}</strong>
          {readings.toReversed().map(({ name, tone, text }) => (
            <p key={name} class="keyed" data-tone={tone}>
              {name} <b>{text}</b>
            </p>
          ))}
          {barLink && (
            <span class="quiet">
              {HINTS.get(input) ?? "Click"} to list{part && ` ${part.name}`}
            </span>
          )}
        </div>
      )}
    </div>
  );
}

/** The chart is drawn at its real size, so that its text does not shrink with the screen. */
function useWidth(): [RefObject<HTMLDivElement | null>, number] {
  const frame = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(0);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => setWidth(entry?.contentRect.width ?? 0));
    if (frame.current) observer.observe(frame.current);
    return () => observer.disconnect();
  }, []);
  return [frame, Math.max(width, MARGIN.left + MARGIN.right)];
}
