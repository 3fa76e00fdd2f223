import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { InputError } from "@veto/core/errors";
import { matcherOf } from "@veto/globs";

/** A repository as its current commit has it, which is all that a review will see. */
export interface Project {
  root: string;
  commit: string;
  paths: Set<string>;
  /** Empty for a file that is not there. */
  read(path: string): Promise<string>;
  /** The files that the globs match. */
  find(globs: string[]): string[];
  /** Whether a line of a file that the globs match has that extended regular expression. */
  mentions(pattern: string, globs: string[]): Promise<boolean>;
}

export async function openProject(folder: string, env: NodeJS.ProcessEnv, ref = "HEAD"): Promise<Project> {
  const git = async (cwd: string, ...args: string[]): Promise<string> => {
    const { stdout } = await promisify(execFile)("git", ["-C", cwd, ...args], {
      env,
      encoding: "buffer",
      maxBuffer: 1 << 28,
    });
    return new TextDecoder().decode(stdout);
  };
  const refuse = (message: string) => (cause: Error & { stderr?: Buffer }) => {
    throw new InputError(
      `${message} (${
        String(cause.stderr ?? "")
          .trim()
          .split("\n")[0] || cause.message
      })`,
      { cause },
    );
  };
  const root = (
    await git(folder, "rev-parse", "--show-toplevel").catch(refuse(`${folder} is not in a git repository`))
  ).replace(/\n$/, "");
  const commit = (
    await git(root, "rev-parse", "--verify", "--end-of-options", `${ref}^{commit}`).catch(
      refuse(ref === "HEAD" ? `${root} has no commit yet; commit the project first` : `${root} has no commit ${ref}`),
    )
  ).trim();
  const paths = new Set((await git(root, "ls-tree", "-r", "-z", "--name-only", commit)).split("\0").filter(Boolean));
  const find = (globs: string[]): string[] => [...paths].filter(matcherOf(globs));
  return {
    root,
    commit,
    paths,
    read: async (path) => (paths.has(path) ? git(root, "cat-file", "blob", `${commit}:${path}`) : ""),
    find,
    async mentions(pattern, globs) {
      // git grep exits with 1 when nothing matches.
      const found = await git(root, "grep", "-lzIE", "-e", pattern, commit).catch(() => "");
      return found.split("\0").some((name) => name !== "" && matcherOf(globs)(name.slice(commit.length + 1)));
    },
  };
}
