import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { InputError } from "@veto/core";

/** A repository as its current commit has it, which is all that a review will see. */
export interface Project {
  root: string;
  commit: string;
  paths: Set<string>;
  /** Empty for a file that is not there. */
  read(path: string): Promise<string>;
}

export async function openProject(folder: string, env: NodeJS.ProcessEnv): Promise<Project> {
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
    await git(root, "rev-parse", "--verify", "HEAD").catch(
      refuse(`${root} has no commit yet; commit the project first`),
    )
  ).trim();
  const paths = new Set((await git(root, "ls-tree", "-r", "-z", "--name-only", commit)).split("\0"));
  return {
    root,
    commit,
    paths,
    read: async (path) => (paths.has(path) ? git(root, "cat-file", "blob", `${commit}:${path}`) : ""),
  };
}
