import { KINDS, OUTCOMES, OWNERS, REASON_CODES, STATES } from "@veto/core";
import type { VNode } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { listLink } from "../data/route.ts";

const TYPING_PAUSE_MS = 250;

const MENUS = [
  { name: "outcome", label: "Outcome", values: OUTCOMES },
  { name: "owner", label: "Whose fault", values: OWNERS },
  { name: "reason", label: "Reason", values: REASON_CODES.toSorted() },
  { name: "kind", label: "Kind", values: KINDS },
  { name: "state", label: "State", values: STATES },
];

/** These are set by following a link from a review. */
const CHIPS = ["repo", "series", "label"];

export type Filter = Record<string, string>;

/** The parameters that the API knows. It would refuse any other, such as one that a chat program adds to a link. */
export function filterOf(query: URLSearchParams): Filter {
  const entries = [
    ...MENUS.map(({ name }) => [name, query.get(name)?.trim().toLowerCase()]),
    ...["q", ...CHIPS].map((name) => [name, query.get(name)]),
  ];
  return Object.fromEntries(entries.filter(([, value]) => value));
}

export function Filters({ filter }: { filter: Filter }): VNode {
  const choose = (name: string, value: string): void => location.assign(listLink({ ...filter, [name]: value }));
  return (
    <div class="filters">
      <Search text={filter.q ?? ""} onSearch={(q) => location.replace(listLink({ ...filter, q }))} />
      {MENUS.map(({ name, label, values }) => (
        <div key={name} class="field">
          <label for={name}>{label}</label>
          <select id={name} value={filter[name] ?? ""} onChange={(event) => choose(name, event.currentTarget.value)}>
            {[...new Set(["", ...values, filter[name] ?? ""])].map((value) => (
              <option key={value} value={value}>
                {value || "Any"}
              </option>
            ))}
          </select>
        </div>
      ))}
      {Object.keys(filter).length > 0 && (
        <p class="chips">
          {CHIPS.filter((name) => filter[name]).map((name) => (
            <a key={name} class="chip" href={listLink({ ...filter, [name]: "" })} title="Remove this filter">
              {name}: {filter[name]} <span aria-hidden="true">✕</span>
            </a>
          ))}
          <a href={listLink()}>Clear filters</a>
        </p>
      )}
    </div>
  );
}

/** The box keeps its own text, so that a refresh of the list never takes back what is being typed. */
function Search({ text, onSearch }: { text: string; onSearch(text: string): void }): VNode {
  const box = useRef<HTMLInputElement>(null);
  const timer = useRef<number | undefined>(undefined);
  const search = useRef(onSearch);
  search.current = onSearch;

  useEffect(() => {
    if (box.current && timer.current === undefined && box.current.value.trim() !== text) box.current.value = text;
  }, [text]);
  useEffect(() => () => clearTimeout(timer.current), []);

  function onInput(): void {
    clearTimeout(timer.current);
    timer.current = window.setTimeout(() => {
      timer.current = undefined;
      search.current(box.current?.value.trim() ?? "");
    }, TYPING_PAUSE_MS);
  }

  return (
    <label class="field search">
      Search
      <input ref={box} type="search" placeholder="Title, id, repository, commit or series" onInput={onInput} />
    </label>
  );
}
