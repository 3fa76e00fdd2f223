import { KINDS, OUTCOMES, OWNERS, REASON_CODES, STATES } from "@veto/core";
import type { TargetedSubmitEvent, VNode } from "preact";
import { useState } from "preact/hooks";
import { dateAndTime, plainRepo, shortRepo } from "../data/format.ts";
import { type Filter, listLink } from "../data/route.ts";
import { TypedBox } from "../parts/typed-box.tsx";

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

export function Filters({ filter, repos: spellings }: { filter: Filter; repos: string[] }): VNode {
  /** On a narrow screen, all but the search is folded away. */
  const [isUnfolded, setUnfolded] = useState(false);
  const folded = Object.keys(filter).filter((name) => name !== "q" && !CHIPS.some((chip) => chip.name === name));
  const valuesOf = (name: string): string[] => [filter[name] ?? []].flat();
  // The last spelling of a repository stays, so the filter's own is the one in the menu.
  const byName = new Map([...spellings, ...valuesOf("repo")].map((repo) => [plainRepo(repo), repo]));
  const repos = [...byName.values()].sort();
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

  return (
    <search class="filters" data-unfolded={isUnfolded}>
      <TypedBox
        label="Search"
        type="search"
        placeholder="Words of a title, id, branch, commit or label"
        text={String(valuesOf("q"))}
        onPause={(q) => location.replace(linkWith("q", q))}
      />
      <button type="button" class="unfold" aria-expanded={isUnfolded} onClick={() => setUnfolded(!isUnfolded)}>
        Filters{folded.length > 0 && ` (${folded.length})`}
      </button>
      {menu("repo", "Repository", repos, (repo) => (isAmbiguous(repo) ? repo : shortRepo(repo)))}
      <LabelBox onAdd={(label) => location.assign(linkWith("label", [...new Set([...valuesOf("label"), label])]))} />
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

/** Unlike the other boxes it does nothing until it is sent, and so says that. */
function LabelBox({ onAdd }: { onAdd(label: string): void }): VNode {
  const [text, setText] = useState("");
  function add(event: TargetedSubmitEvent<HTMLFormElement>): void {
    event.preventDefault();
    if (text.trim()) onAdd(text.trim());
    setText("");
  }
  return (
    <form class="label-box" onSubmit={add}>
      <label class="field">
        Label
        <input
          placeholder="key=value"
          enterKeyHint="search"
          value={text}
          onInput={({ currentTarget }) => setText(currentTarget.value)}
        />
      </label>
      {text.trim() && (
        <p class="quiet" role="status">
          Not applied yet.{" "}
          <button type="submit" class="link">
            Apply
          </button>
        </p>
      )}
    </form>
  );
}

/** The day of a time in the reader's zone, as a date box wants it. */
function dayOf(time: string): string {
  if (!time.includes("T")) return time;
  const date = new Date(time);
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toJSON()?.slice(0, 10) ?? "";
}
