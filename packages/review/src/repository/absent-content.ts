import { type KnownWarning, named, type Rules, type WarningCode } from "@veto/core";
import { leavesOf, type Mirror, MODES, mentionsLfs, submodulesOf, type Tree } from "@veto/git";

const LFS_POINTER = "^version https://git-lfs\\.github\\.com/spec/v1$";

/** Names what a checkout leaves out, since tests that need it will fail on both sides. */
export async function absentContentWarnings(mirror: Mirror, tree: Tree, rules: Rules): Promise<KnownWarning[]> {
  const submodules = rules.submodules
    ? ((await submodulesOf(mirror, tree)) ?? []).filter(({ url }) => url === undefined)
    : leavesOf(tree).filter(({ mode }) => mode === MODES.submodule);
  const which = rules.submodules ? "submodules that .gitmodules does not ask for" : "submodules";
  const pointers = !rules.lfs && (await mentionsLfs(mirror, tree)) ? await lfsPointers(mirror, tree) : [];
  const warning = (code: WarningCode, what: string, paths: string[]): KnownWarning[] =>
    paths.length === 0 ? [] : [{ code, message: `${what}: ${named(paths)}` }];
  return [
    ...warning(
      "submodules_not_fetched",
      `${which} are left as empty folders`,
      submodules.map(({ path }) => path),
    ),
    ...warning("lfs_not_fetched", "Git LFS files are left as pointers", pointers),
  ];
}

async function lfsPointers(mirror: Mirror, { hash }: Tree): Promise<string[]> {
  const { stdout } = await mirror.run(["grep", "-I", "-l", "-z", "-e", LFS_POINTER, hash]);
  return stdout
    .toString()
    .split("\0")
    .slice(0, -1)
    .map((hit) => hit.slice(hash.length + 1));
}
