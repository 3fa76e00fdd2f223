import { commitTree } from "@veto/git";
import type { Repository, Snapshot } from "./repository.ts";

export const BASE_REF = "refs/veto/base";

/** They name a ref and not a hash, so that a command which uses the base is seen to read it. */
export const BASE_VARIABLES = { VETO_BASE: BASE_REF, NX_BASE: BASE_REF, TURBO_SCM_BASE: BASE_REF };

/** The files of .git that hold the tags of one side, and the commit that tools such as `nx affected` compare it with. */
export async function refFilesFor(
  { mirror, resolver }: Repository,
  own: Snapshot,
  other: { snapshot: Snapshot | undefined; isBase: boolean },
): Promise<Record<string, string>> {
  const tags = await resolver.tagsOf(own.commit);
  const packed = { "packed-refs": tags.map(({ hash, ref }) => `${hash} ${ref}\n`).join("") };
  if (!other.snapshot) return packed;
  // A control has to run what the change ran. With no history in common, the tools compare it with the change's files.
  const { hash } = other.isBase
    ? other.snapshot.commit
    : await commitTree(mirror, other.snapshot.tree.hash, [], "The files of the change");
  return { ...packed, [BASE_REF]: `${hash}\n` };
}
