import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { InputError } from "@veto/core";
import { matcherOf } from "@veto/globs";

/** A repository as one commit has it, which is all that a review will see. */
export interface Project {
  root: string;
  commit: string;
  /** The folder that stands for the whole tree, with its slash. It is empty for the root, and no path includes it. */
  prefix: string;
  paths: Set<string>;
  /** Runs git on the whole repository. */
  git(...args: string[]): Promise<string>;
  /** Empty for a file that is not there. */
  read(path: string): Promise<string>;
  /** The files that the globs match. */
  find(globs: string[]): string[];
  /** Whether a file that the globs match has the pattern. It reads each one, and so suits files of settings. */
  states(pattern: RegExp, globs: string[]): Promise<boolean>;
  /** The same for any number of files, with an extended regular expression. Its `^` and `$` would miss at a BOM or a CR. */
  mentions(pattern: string, globs: string[]): Promise<boolean>;
  /** The files that do. */
  search(pattern: string, globs: string[]): Promise<string[]>;
  /** The same commit, as if a folder were its whole tree. */
  within(folder: string): Project;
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
  return readProject({ root, commit, git });
}

/** For a commit of a repository that git is run on in some other way. */
export async function readProject(repository: Pick<Project, "root" | "commit" | "git">): Promise<Project> {
  const listed = await repository.git("ls-tree", "-r", "-z", "--full-tree", "--name-only", repository.commit);
  return projectIn(repository, "", new Set(listed.split("\0").filter(Boolean)));
}

function projectIn(repository: Pick<Project, "root" | "commit" | "git">, prefix: string, paths: Set<string>): Project {
  const { git, commit } = repository;
  const read = async (path: string): Promise<string> =>
    paths.has(path) ? git("cat-file", "blob", `${commit}:${prefix}${path}`) : "";
  const find = (globs: string[]): string[] => [...paths].filter(matcherOf(globs));
  const search = async (pattern: string, globs: string[]): Promise<string[]> => {
    const tree = `${commit}:${prefix}`;
    // git grep exits with 1 when nothing matches.
    const found = await git("grep", "-lzIE", "--full-name", "-e", pattern, tree).catch(() => "");
    const names = found.split("\0").map((name) => name.slice(tree.length).replace(/^:/, ""));
    return names.filter((name) => paths.has(name) && matcherOf(globs)(name));
  };
  return {
    ...repository,
    prefix,
    paths,
    read,
    find,
    search,
    mentions: async (pattern, globs) => (await search(pattern, globs)).length > 0,
    async states(pattern, globs) {
      for (const path of find(globs)) if (pattern.test(await read(path))) return true;
      return false;
    },
    within(folder) {
      if (folder === ".") return this;
      const inside = [...paths].filter((path) => path.startsWith(`${folder}/`));
      return projectIn(repository, `${prefix}${folder}/`, new Set(inside.map((path) => path.slice(folder.length + 1))));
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
