import { LIMITS, type Manifest } from "@veto/core";
import type { VNode } from "preact";
import { useLayoutEffect, useMemo, useState } from "preact/hooks";
import { type Api, isAbsent } from "../../data/api.ts";
import { count, counted, sum } from "../../data/format.ts";
import { type Live, useOnce } from "../../data/use-live.ts";
import { Card } from "../../parts/card.tsx";
import { Loaded } from "../../parts/loaded.tsx";
import { LogLines } from "../log/lines.tsx";
import { linesOf } from "../log/text.ts";
import { FileDiff, rowsOf } from "./file.tsx";
import { type ChangedFile, filesOf } from "./files.ts";
import { type Mark, marksOf } from "./marks.tsx";
import type { Place } from "./place-link.tsx";

/** Only so much is in the document at first, so that a diff of any size opens at once. */
const PAGE_FILES = 50;
const OPEN_ROWS = 500;
const NO_MARKS: Mark[] = [];

/** Null if the review has no diff. One that cannot be parsed has only its `lines`. */
type LoadedChange = { files?: ChangedFile[]; paths?: Set<string>; lines?: string[] } | null;

/** The diff that the worker stored, or else the task's own patch. */
function sourceOf({ artifacts, task }: Manifest): string | { blob: string } | undefined {
  if (artifacts.diff) return { blob: artifacts.diff };
  return task.kind === "patch" ? task.patch : undefined;
}

export function useChange(api: Api, manifest: Manifest): Live<LoadedChange> {
  return useOnce<LoadedChange>(["change", manifest.id], async (signal) => {
    const source = sourceOf(manifest);
    if (source === undefined) return null;
    const text = typeof source === "string" ? source : await (await api.blob(source.blob, signal)).text();
    const files = filesOf(text);
    return files ? { files, paths: new Set(files.map(({ path }) => path)) } : { lines: linesOf(text) };
  });
}

interface Props {
  manifest: Manifest;
  target: Place | undefined;
}

export function Change({ live, ...props }: Props & { live: Live<LoadedChange> }): VNode | null {
  const { kind, subject } = props.manifest;
  if (sourceOf(props.manifest) === undefined && (kind !== "commit" || !subject.tree)) return null;
  const files = live.data?.files;
  const total = (side: "added" | "removed"): string => count(sum(files?.map((file) => file[side]) ?? []));
  return (
    <Card title="Change" aside={files && `${counted(files.length, "file")} · +${total("added")} −${total("removed")}`}>
      {isAbsent(live.error) ? (
        <p class="empty">The diff is no longer kept. The signed result stands without it.</p>
      ) : (
        <Loaded live={live}>
          {(change) => (files ? <Files files={files} {...props} /> : <NoFiles lines={change?.lines} />)}
        </Loaded>
      )}
    </Card>
  );
}

function NoFiles({ lines }: { lines: string[] | undefined }): VNode {
  if (lines?.length === 0) return <p class="empty">The patch is empty.</p>;
  return lines ? (
    <>
      <p>This text cannot be shown as a diff, so here it is as it was sent.</p>
      <LogLines lines={lines} opening={0} label="Patch" />
    </>
  ) : (
    <p class="empty">
      No diff was stored. The change is empty or exceeds {LIMITS.shownDiffBytes / 2 ** 20} MB, or an earlier release
      reviewed it.
    </p>
  );
}

function Files({ files, manifest, target }: Props & { files: ChangedFile[] }): VNode {
  const marks = useMemo(() => marksOf(manifest), [manifest]);
  const ordered = useMemo(
    () => files.toSorted((a, b) => Number(marks.has(b.path)) - Number(marks.has(a.path))),
    [files, marks],
  );
  const [{ search, start, sought }, setView] = useState<{ search: string; start: number; sought?: Place }>({
    search: "",
    start: 0,
  });
  useLayoutEffect(() => {
    if (!target) return;
    const at = Math.max(
      0,
      ordered.findIndex(({ path }) => path === target.file),
    );
    setView({ search: "", start: at - (at % PAGE_FILES), sought: target });
  }, [target]);
  const matching = ordered.filter(({ path }) => path.toLowerCase().includes(search.trim().toLowerCase()));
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
          startsOpen={sum(shown.slice(0, at).map(rowsOf)) < OPEN_ROWS}
          target={sought?.file === file.path ? sought : undefined}
        />
      ))}
      {elsewhere.length > 0 && (
        <p class="quiet">The results above also name files that the change does not touch: {elsewhere.join(", ")}</p>
      )}
    </>
  );
}
