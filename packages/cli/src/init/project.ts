import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { InputError } from "@veto/core";
import { matcherOf } from "@veto/globs";

/** A repository as one commit has it, which is all that a review will see. */
export interface Project {
  root: string;
  commit: string;
  paths: Set<string>;
  /** Runs the user's own git there. */
  git(...args: string[]): Promise<string>;
  /** Empty for a file that is not there. */
  read(path: string): Promise<string>;
  /** The files that the globs match. */
  find(globs: string[]): string[];
  /** Whether a file that the globs match has the pattern. It reads each one, and so suits files of settings. */
  states(pattern: RegExp, globs: string[]): Promise<boolean>;
  /** The same for any number of files, with an extended regular expression. Its `^` and `$` would miss at a BOM or a CR. */
  mentions(pattern: string, globs: string[]): Promise<boolean>;
}

/** A glob that matches just this path, and all below it. */
export function escapeGlob(path: string): string {
  return path.replace(/[*?[\]{}()!\\]/g, "\\$&");
}

/** The root of the checkout that `folder` lies in. */
export async function rootOf(folder: string, env: NodeJS.ProcessEnv): Promise<string> {
  const found = gitIn(folder, env)("rev-parse", "--show-toplevel");
  return (await found.catch(refuse(`${folder} is not in a git repository`))).replace(/\n$/, "");
}

export async function openProject(root: string, env: NodeJS.ProcessEnv, ref = "HEAD"): Promise<Project> {
  const git = gitIn(root, env);
  const absent = ref === "HEAD" ? `${root} has no commit yet` : `${root} has no commit ${ref}`;
  const commit = (
    await git("rev-parse", "--verify", "--end-of-options", `${ref}^{commit}`).catch(refuse(absent))
  ).trim();
  const listed = await git("ls-tree", "-r", "-z", "--full-tree", "--name-only", commit);
  const paths = new Set(listed.split("\0").filter(Boolean));
  const read = async (path: string): Promise<string> =>
    paths.has(path) ? git("cat-file", "blob", `${commit}:${path}`) : "";
  const find = (globs: string[]): string[] => [...paths].filter(matcherOf(globs));
  return {
    root,
    commit,
    paths,
    git,
    read,
    find,
    async states(pattern, globs) {
      for (const path of find(globs)) if (pattern.test(await read(path))) return true;
      return false;
    },
    async mentions(pattern, globs) {
      // git grep exits with 1 when nothing matches.
      const found = await git("grep", "-lzIE", "--full-name", "-e", pattern, commit).catch(() => "");
      return found.split("\0").some((name) => name !== "" && matcherOf(globs)(name.slice(commit.length + 1)));
    },
  };
}

function gitIn(folder: string, env: NodeJS.ProcessEnv): Project["git"] {
  return async (...args) => {
    const options = { env, encoding: "buffer", maxBuffer: 1 << 28 } as const;
    return new TextDecoder().decode((await promisify(execFile)("git", ["-C", folder, ...args], options)).stdout);
  };
}

const refuse = (message: string) => (cause: Error & { stderr?: Buffer }) => {
  const [complaint] = String(cause.stderr ?? "")
    .trim()
    .split("\n");
  throw new InputError(`${message} (${complaint || cause.message})`, { cause });
};
