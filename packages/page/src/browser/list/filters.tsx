import { KINDS, OUTCOMES, OWNERS, REASON_CODES, STATES } from "@veto/core";
import type { TargetedSubmitEvent, VNode } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { dateAndTime, shortRepo } from "../data/format.ts";
import { type Filter, listLink } from "../data/route.ts";

const TYPING_PAUSE_MS = 250;

const MENUS = [
  { name: "outcome", label: "Outcome", values: OUTCOMES },
  { name: "owner", label: "Whose fault", values: OWNERS },
  { name: "reason", label: "Reason", values: REASON_CODES.toSorted() },
  { name: "kind", label: "Kind", values: KINDS },
  { name: "state", label: "State", values: ["in_flight", ...STATES] },
];

const DAYS = [
  { name: "since", label: "Submitted from", clock: "00:00:00" },
  { name: "until", label: "Submitted until", clock: "23:59:59.999" },
];

/** These show as chips. Following a link sets them, and so does the box for labels. */
const CHIPS = [
  { name: "series", show: (value: string) => `series: ${value}` },
  { name: "label", show: (value: string) => `label: ${value}` },
  { name: "finished_since", show: (value: string) => `finished from ${dateAndTime(value)}` },
  { name: "finished_until", show: (value: string) => `finished until ${dateAndTime(value)}` },
];

/** The parameters that the API knows. It would refuse any other, such as one that a chat program adds to a link. */
export function filterOf(query: URLSearchParams): Filter {
  const entries = [
    ...MENUS.map(({ name }) => [name, query.get(name)?.trim().toLowerCase()]),
    ...[{ name: "q" }, { name: "repo" }, ...DAYS, ...CHIPS].map(({ name }) => [
      name,
      name === "label" ? query.getAll(name).filter(Boolean) : query.get(name),
    ]),
  ];
  return Object.fromEntries(entries.filter(([, value]) => value?.length));
}

export function Filters({ filter, repos }: { filter: Filter; repos: string[] }): VNode {
  const valuesOf = (name: string): string[] => [filter[name] ?? []].flat();
  const linkWith = (name: string, value: string | string[]): string => listLink({ ...filter, [name]: value });
  const menu = (name: string, label: string, values: readonly string[], show = (value: string) => value): VNode => (
    <div key={name} class="field">
      <label for={name}>{label}</label>
      <select
        id={name}
        value={String(valuesOf(name))}
        onChange={(event) => location.assign(linkWith(name, event.currentTarget.value))}
      >
        {[...new Set(["", ...values, ...valuesOf(name)])].map((value) => (
          <option key={value} value={value}>
            {value ? show(value) : "Any"}
          </option>
        ))}
      </select>
    </div>
  );
  const isAmbiguous = (repo: string): boolean =>
    repos.some((other) => other !== repo && shortRepo(other) === shortRepo(repo));

  function addLabel(event: TargetedSubmitEvent<HTMLFormElement>): void {
    event.preventDefault();
    const label = String(new FormData(event.currentTarget).get("label")).trim();
    event.currentTarget.reset();
    location.assign(linkWith("label", [...new Set([...valuesOf("label"), label])]));
  }

  return (
    <search class="filters">
      <TypedBox
        label="Search"
        type="search"
        placeholder="Words of a title, id, branch, commit or label"
        text={String(valuesOf("q"))}
        onPause={(q) => location.replace(linkWith("q", q))}
      />
      {menu("repo", "Repository", repos, (repo) => (isAmbiguous(repo) ? repo : shortRepo(repo)))}
      <form onSubmit={addLabel}>
        <label class="field">
          Label
          <input name="label" placeholder="key=value, then Enter" enterKeyHint="search" />
        </label>
      </form>
      {DAYS.map(({ name, label, clock }) => (
        <TypedBox
          key={name}
          label={label}
          type="date"
          text={dayOf(String(valuesOf(name)))}
          onPause={(day) => location.replace(linkWith(name, day && (new Date(`${day}T${clock}`).toJSON() ?? "")))}
        />
      ))}
      {MENUS.map(({ name, label, values }) => menu(name, label, values))}
      {Object.keys(filter).length > 0 && (
        <p class="chips">
          {CHIPS.flatMap(({ name, show }) =>
            valuesOf(name).map((value) => (
              <a
                key={name + value}
                class="chip"
                href={linkWith(
                  name,
                  valuesOf(name).filter((other) => other !== value),
                )}
                title="Remove this filter"
              >
                {show(value)} <span aria-hidden="true">✕</span>
              </a>
            )),
          )}
          <a href={listLink()}>Clear filters</a>
        </p>
      )}
    </search>
  );
}

/** The day of a time in the reader's zone, as a date box wants it. */
function dayOf(time: string): string {
  if (!time.includes("T")) return time;
  const date = new Date(time);
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toJSON()?.slice(0, 10) ?? "";
}

interface TypedBoxProps {
  label: string;
  type: "search" | "date";
  placeholder?: string;
  text: string;
  onPause(text: string): void;
}

/** The box keeps its own text, so that a refresh of the list never takes back what is being typed. */
function TypedBox({ label, type, placeholder, text, onPause }: TypedBoxProps): VNode {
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
