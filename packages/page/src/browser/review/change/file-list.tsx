import { FILE_STATUSES, type Manifest, needsSignoff } from "@veto/core";
import type { VNode } from "preact";
import { useLayoutEffect, useMemo, useState } from "preact/hooks";
import { count, counted, sum } from "../../data/format.ts";
import { type FileAccount, LINE_WORDS } from "./account.ts";
import { FileDiff, rowsOf } from "./file.tsx";
import type { ChangedFile } from "./files.ts";
import { StatusMark } from "./lines.tsx";
import { type Mark, marksOf } from "./marks.tsx";
import type { Place } from "./place-link.tsx";

/** Only so much is in the document at first, so that a diff of any size opens at once. */
const PAGE_FILES = 50;
const OPEN_ROWS = 500;
const NO_MARKS: Mark[] = [];

interface Props {
  files: ChangedFile[];
  accounts: Map<string, FileAccount>;
  manifest: Manifest;
  target: Place | undefined;
}

export function FileList({ files, accounts, manifest, target }: Props): VNode {
  const marks = useMemo(() => marksOf(manifest), [manifest]);
  const ordered = useMemo(
    () => files.toSorted((a, b) => Number(marks.has(b.path)) - Number(marks.has(a.path))),
    [files, marks],
  );
  const account = accounts.size > 0 ? manifest.account : undefined;
  const [isBrief, setBrief] = useState(account !== undefined && needsSignoff(manifest));
  const isToRead = (path: string): boolean =>
    (accounts.get(path)?.status ?? "asked") === "asked" || marks.get(path)?.some(({ item }) => item) === true;
  const [{ search, start, sought }, setView] = useState<{ search: string; start: number; sought?: Place }>({
    search: "",
    start: 0,
  });
  useLayoutEffect(() => {
    if (!target) return;
    const staysBrief = isBrief && isToRead(target.file ?? "");
    const listed = ordered.filter(({ path }) => !staysBrief || isToRead(path));
    const at = Math.max(
      0,
      listed.findIndex(({ path }) => path === target.file),
    );
    setBrief(staysBrief);
    setView({ search: "", start: at - (at % PAGE_FILES), sought: target });
  }, [target]);
  const needle = search.trim().toLowerCase();
  const matching = ordered.filter(({ path }) => (!isBrief || isToRead(path)) && path.toLowerCase().includes(needle));
  const shown = matching.slice(start, start + PAGE_FILES);
  const turn = (name: string, to: number): VNode => {
    const isPossible = to >= 0 && to < matching.length;
    return (
      <button type="button" aria-disabled={!isPossible} onClick={() => isPossible && setView({ search, start: to })}>
        {name}
      </button>
    );
  };
  const elsewhere = [...marks.keys()].filter((path) => !files.some((file) => file.path === path));
  return (
    <>
      {account && (
        <div class="title-row">
          <Legend {...account} />
          <label class="tick">
            <input
              type="checkbox"
              role="switch"
              aria-checked={isBrief}
              checked={isBrief}
              onChange={({ currentTarget }) => {
                setBrief(currentTarget.checked);
                setView({ search, start: 0 });
              }}
            />
            Only what needs reading
          </label>
        </div>
      )}
      {files.length > PAGE_FILES / 5 && (
        <div class="log-tools">
          <input
            type="search"
            aria-label="Find a file"
            placeholder="Find a file"
            value={search}
            onInput={({ currentTarget }) => setView({ search: currentTarget.value, start: 0 })}
          />
          <span class="quiet" role="status">
            {matching.length > PAGE_FILES && `${count(start + 1)}–${count(start + shown.length)} of `}
            {counted(matching.length, "file")}
          </span>
          {matching.length > PAGE_FILES && (
            <span class="segments">
              {turn("Previous files", start - PAGE_FILES)}
              {turn("Next files", start + PAGE_FILES)}
            </span>
          )}
        </div>
      )}
      {shown.map((file, at) => (
        <FileDiff
          key={`${file.path} ${file.notes} ${shown.length === 1}`}
          file={file}
          marks={marks.get(file.path) ?? NO_MARKS}
          account={accounts.get(file.path)}
          isBrief={isBrief}
          startsOpen={sum(shown.slice(0, at).map(rowsOf)) < OPEN_ROWS}
          target={sought?.file === file.path ? sought : undefined}
        />
      ))}
      {isBrief && matching.length === 0 && !needle && <p class="empty">No line needs reading.</p>}
      {elsewhere.length > 0 && (
        <p class="quiet">The results above also name files that the change does not touch: {elsewhere.join(", ")}</p>
      )}
    </>
  );
}

function Legend({ lines }: NonNullable<Manifest["account"]>): VNode {
  return (
    <ul class="legend" aria-label="Changed lines">
      {FILE_STATUSES.filter((status) => lines[status] > 0).map((status) => (
        <li key={status}>
          <span aria-hidden="true">
            <StatusMark status={status} />
          </span>{" "}
          {LINE_WORDS[status].label} <b>{count(lines[status])}</b>
        </li>
      ))}
    </ul>
  );
}
