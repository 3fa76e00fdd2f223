import { LIMITS, type Manifest } from "@veto/core";
import type { VNode } from "preact";
import { type Api, isAbsent } from "../../data/api.ts";
import { count, counted, sum } from "../../data/format.ts";
import { type Live, useOnce } from "../../data/use-live.ts";
import { Card } from "../../parts/card.tsx";
import { Loaded } from "../../parts/loaded.tsx";
import { LogLines } from "../log/lines.tsx";
import { linesOf } from "../log/text.ts";
import { LINE_WORDS, useAccount } from "./account.ts";
import { FileList } from "./file-list.tsx";
import { type ChangedFile, filesOf } from "./files.ts";
import type { Place } from "./place-link.tsx";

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
    const text = typeof source === "string" ? source : await (await api.blob(manifest.id, source.blob, signal)).text();
    const files = filesOf(text);
    return files ? { files, paths: new Set(files.map(({ path }) => path)) } : { lines: linesOf(text) };
  });
}

interface Props {
  api: Api;
  live: Live<LoadedChange>;
  manifest: Manifest;
  target: Place | undefined;
}

export function Change({ api, live, manifest, target }: Props): VNode | null {
  const { kind, subject } = manifest;
  const account = useAccount(api, manifest);
  if (sourceOf(manifest) === undefined && (kind !== "commit" || !subject.tree)) return null;
  const files = live.data?.files;
  // Without its account the diff is still worth reading.
  const accounts = account.data ?? (account.error && new Map());
  const total = (side: "added" | "removed"): string => count(sum(files?.map((file) => file[side]) ?? []));
  return (
    <Card title="Change" aside={files && `${counted(files.length, "file")} · +${total("added")} −${total("removed")}`}>
      {isAbsent(live.error) ? (
        <p class="empty">The diff is no longer kept. The signed result stands without it.</p>
      ) : (
        <Loaded live={live}>
          {(change) =>
            files ? (
              accounts && <FileList files={files} accounts={accounts} manifest={manifest} target={target} />
            ) : (
              <NoFiles lines={change?.lines} />
            )
          }
        </Loaded>
      )}
      {(isAbsent(live.error) || live.data === null || account.error) && <AccountedFiles manifest={manifest} />}
    </Card>
  );
}

/** What the manifest itself says of the files, for when their lines cannot be shown. */
function AccountedFiles({ manifest: { account } }: Pick<Props, "manifest">): VNode | null {
  if (!account) return null;
  return (
    <ul class="items">
      {account.files.map(({ path, status, why }) => (
        <li key={path} class="entry">
          <span class="badge" data-tone={LINE_WORDS[status].tone}>
            {LINE_WORDS[status].label}
          </span>
          <code>{path}</code> <span class="quiet">{why}</span>
        </li>
      ))}
    </ul>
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
