import type { VNode } from "preact";
import { useEffect, useRef } from "preact/hooks";

const TYPING_PAUSE_MS = 250;

interface Props {
  label: string;
  type: "search" | "date";
  placeholder?: string;
  text: string;
  onPause(text: string): void;
}

/** The box keeps its own text, so that a refresh of the list never takes back what is being typed. */
export function TypedBox({ label, type, placeholder, text, onPause }: Props): VNode {
  const box = useRef<HTMLInputElement>(null);
  const timer = useRef<number | undefined>(undefined);
  const report = useRef(onPause);
  report.current = onPause;

  useEffect(() => {
    if (box.current && timer.current === undefined && box.current.value.trim() !== text) box.current.value = text;
  }, [text]);
  useEffect(() => () => clearTimeout(timer.current), []);

  function onInput(): void {
    clearTimeout(timer.current);
    timer.current = window.setTimeout(() => {
      timer.current = undefined;
      report.current(box.current?.value.trim() ?? "");
    }, TYPING_PAUSE_MS);
  }

  return type === "date" ? (
    <label class="field">
      {label}
      <input ref={box} type="date" max="9999-12-31" onInput={onInput} />
    </label>
  ) : (
    <label class="field wide">
      {label}
      <input ref={box} type="search" placeholder={placeholder} onInput={onInput} />
    </label>
  );
}
