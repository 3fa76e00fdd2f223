import { digestOf, Fault } from "@veto/core";
import { defaultBranchOf, isBlob, leavesOf, MODES, OutputTooLarge, readBlobs, readTree } from "@veto/git";
import type { Cache } from "./cache/cache.ts";
import type { Edits } from "./edits.ts";
import { type RepositoryRequest, withRepository } from "./repository.ts";

/** Files that lie over the tree on both sides. `key` stands for their content. */
export interface Overlay {
  key: string;
  edits: Edits;
}

const MAX_BYTES = 64 * 2 ** 20;

/** Reads files from a ref of any repository. They go into a mirror of their own, since commands can read a review's mirror. */
export function readOverlay(
  cache: Cache,
  request: RepositoryRequest,
  ref: string,
  isWanted: (path: string) => boolean,
): Promise<Overlay> {
  return withRepository(cache, { ...request, tenant: `${request.tenant}+overlays` }, async ({ mirror, resolver }) => {
    const [commit] = await resolver.commits([
      (ref === "HEAD" && defaultBranchOf(mirror.repo, await resolver.refs())) || ref,
    ]);
    const tree = await readTree(mirror, commit.tree);
    const files = leavesOf(tree).filter((entry) => isBlob(entry) && entry.mode !== MODES.link && isWanted(entry.path));
    const contents = await readBlobs(
      mirror,
      files.map(({ hash }) => hash),
      MAX_BYTES,
    ).catch((error: unknown) => {
      throw error instanceof OutputTooLarge
        ? new Fault("policy_invalid", `the held-out files exceed ${MAX_BYTES / 2 ** 20} MB`)
        : error;
    });
    return {
      key: digestOf(files.map(({ key, mode, hash }) => [key, mode, hash])),
      edits: new Map(
        files.map(({ path, mode }, index) => [
          path,
          { bytes: contents[index] ?? Buffer.alloc(0), executable: mode === MODES.executable },
        ]),
      ),
    };
  });
}
