import type { TracedProcess } from "./trace.ts";

/** Installers of hooks, such as husky, ask only these. */
const ABOUT_THE_FOLDER =
  /^(?:\S*\/)?git (?:config(?!.* --blob)(?: .*)?|rev-parse(?: --(?:show-(?:toplevel|cdup|prefix)|git-(?:common-)?dir|git-path \S+|is-inside-work-tree))+)$/;

/** Every git command opens HEAD, to recognise a repository. The answers of these do not depend on what it says. */
export function forgetHeadIfUnused({ args, touched }: TracedProcess): void {
  const head = touched.get(".git/HEAD");
  if (head && !head.wrote && ABOUT_THE_FOLDER.test(args.join(" "))) head.use = "looked";
}
