import { type Blobs, InputError, LIMITS, type PolicySections, parsePolicyFile } from "@veto/core";
import { readInput } from "../../input.ts";
import type { Io } from "../../io.ts";
import { absoluteRepo, assertExists, enclosingRepo, readPatch, readWhole } from "./files.ts";

export interface TaskFlags {
  repo?: string;
  base?: string;
  head?: string;
  patch?: string;
  bootstrap?: string;
  test?: string;
  policy?: string;
  review?: string;
  integrates?: string[];
  merge?: boolean;
  id?: string;
  series?: string;
  supersede?: boolean;
  sequence?: number;
  priority?: string;
  label?: string[];
}

export type Fields = Record<string, unknown>;

/** The fields of a task that the flags set. */
export async function fieldsOf(flags: TaskFlags, io: Io, blobs: Pick<Blobs, "put">): Promise<Fields> {
  const { repo, base, head, patch, bootstrap, test, policy, review, integrates, id, series, supersede, priority } =
    flags;
  for (const [flag, value] of Object.entries({ policy, review })) {
    if (value && !isInline(value)) assertExists(value, io, `--${flag} takes a file, - for stdin, or a literal {…}`);
  }
  // A flag with an empty value is a mistake, such as an unset variable, and must not read as an absent one.
  const given = <Value>(flag: string | undefined, read: (flag: string) => Value): Value | undefined =>
    flag === undefined ? undefined : read(flag);
  const commands = defined({ bootstrap, test });
  return defined({
    ...{ id, base, head, integrates, series, supersede, priority, merge: flags.merge },
    sequence: flags.sequence,
    repo: given(repo, (path) => absoluteRepo(path, io.cwd)),
    patch: await given(patch, (file) => readPatch(file, io, blobs)),
    policy: await given(policy, async (file) =>
      policyIn(isInline(file) ? Buffer.from(file) : await readInput(file, io, LIMITS.policyBytes)),
    ),
    review: await given(review, async (file) =>
      isInline(file) ? file : (await readWhole(file, io, LIMITS.taskBytes)).toString(),
    ),
    commands: Object.keys(commands).length > 0 ? commands : undefined,
    labels: flags.label && Object.fromEntries(flags.label.map(splitLabel)),
  });
}

/** The task that flags stand for when there is no file. */
export function impliedTask({ repo, base, head, patch }: TaskFlags, cwd: string): Fields {
  if (patch !== undefined) {
    if (head !== undefined) throw new InputError("give --head for a commit or --patch for a diff, not both");
    return base === undefined ? { kind: "patch" } : { kind: "patch", repo: repo ?? enclosingRepo(cwd) };
  }
  if ((repo ?? base ?? head) === undefined) {
    throw new InputError(
      "give a task file, --head REF for a commit, or --patch FILE for a diff. `veto review --worktree` judges the files on disk",
    );
  }
  return { kind: "commit", repo: repo ?? enclosingRepo(cwd), head: "HEAD" };
}

/** Flags replace a task's fields, but add to its labels and commands. */
export function overlay(task: Fields, flagged: Fields): Fields {
  const merged = { ...task, ...flagged };
  for (const name of ["labels", "commands"]) {
    const [written, added] = [task[name], flagged[name]];
    if (isFields(written) && isFields(added)) merged[name] = { ...written, ...added };
  }
  return merged;
}

export function isFields(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

function policyIn(bytes: Uint8Array): PolicySections {
  try {
    return parsePolicyFile(bytes, "--policy");
  } catch (error) {
    if (!(error instanceof InputError) || !error.message.includes(" is required")) throw error;
    const cause = "A section of --policy replaces the whole section in the base's policy, so repeat its other fields";
    throw new InputError(`${error.message}. ${cause}`, { cause: error });
  }
}

function isInline(argument: string): boolean {
  return argument.trimStart().startsWith("{");
}

function splitLabel(pair: string): [string, string] {
  const at = pair.indexOf("=");
  if (at < 1) throw new InputError(`--label ${pair}: expected KEY=VALUE`);
  return [pair.slice(0, at), pair.slice(at + 1)];
}

function defined(fields: Fields): Fields {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined));
}
