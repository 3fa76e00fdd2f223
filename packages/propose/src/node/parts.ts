import { posix } from "node:path";
import { InputError } from "@veto/core";
import type { Project } from "../project.ts";
import { commandsOf, quoted, unquoted } from "../shell.ts";
import { type Call, callsOf } from "./calls.ts";
import { type Invocation, invocationOf } from "./invocation.ts";
import { type Kind, kindOf } from "./kinds.ts";
import type { Package } from "./package-json.ts";
import type { Runner } from "./runners/runner.ts";
import { vitest, vitestBesideModules } from "./runners/vitest.ts";
import type { CallScript, ScriptCall } from "./scripts.ts";

interface Placed {
  owner: Package;
  /** What the script did first to its shell, such as `cd app` or `export TZ=UTC`. */
  setUp: string[];
  /** The script that holds it. */
  script: string;
}

export interface Chore extends Placed {
  kind: Kind;
  command: string;
  /** The command goes through a script, and is no copy of one. */
  isCall: boolean;
  /** The workspaces' scripts that it comes to, if it does nothing else. */
  calls?: Call[] | undefined;
}

export interface Suite extends Placed {
  kind: "suite";
  invocation: Invocation;
  /** The call of a script that does nothing else, and the arguments that it was given. */
  call?: ScriptCall;
}

/** One thing that the test script does. */
export type Part = Chore | Suite;

export interface Surroundings {
  project: Project;
  workspaces: Package[];
  callScript: CallScript;
  /** The library that makes `node FILE` a run of tests. */
  ownRunner: Runner | undefined;
  /** Bootstrap makes a node_modules that the project's own installs do not. */
  addsModules: boolean;
  /** The tsconfig files that say `noEmit`. */
  checkOnly: Set<string>;
}

const SETS_UP = /^(cd|export|set|unset|source|\.) |^\w+=\S*$/;
/** These follow a graph of tasks of their own, so they may run more than the scripts that they are asked for. */
const PLANS_TASKS = /\b(turbo|nx|lerna)\b/;
const MAX_SCRIPTS = 5000;

/** What a script comes to, in order. A script that does one kind of thing stays a call of that script. */
export function partsOf(first: Call, around: Surroundings): Part[] {
  let opened = 0;
  const ofCall = (call: Call, callers: string[], setUp: string[]): Part[] => {
    const { owner, script, extra } = call;
    const key = `${owner.folder} ${script}`;
    if (callers.includes(key) || ++opened > MAX_SCRIPTS) {
      throw new InputError(
        `the script ${script} of ${posix.join(owner.folder, "package.json")} calls itself in an endless loop`,
      );
    }
    const [before = [], own = [], after = []] = [`pre${script}`, script, `post${script}`].map((name) =>
      ofText((owner.scripts[name] ?? "") + (name === script ? extra : ""), { owner, script: name, setUp }, [
        ...callers,
        key,
      ]),
    );
    const all = [...before, ...own, ...after];
    const scriptCall = { script, args: extra, withoutHooks: before.length + after.length > 0 };
    const asOne = (chores: [Chore, ...Chore[]], withoutHooks: boolean): Chore => {
      const isWorkspace = owner.folder !== "." && !withoutHooks && setUp.length === 0;
      const command = around.callScript({ ...scriptCall, withoutHooks });
      return {
        ...chores[0],
        owner,
        script,
        setUp,
        command,
        isCall: true,
        calls: isWorkspace ? [call] : callsIn(chores),
      };
    };
    if (isOneChore(all)) return [asOne(all, false)];
    if (isOneChore(own)) return [...before, asOne(own, true), ...after];
    const [only] = own;
    const isDirect = own.length === 1 && only?.script === script && only.owner === owner && only.setUp === setUp;
    if (!isDirect || only.kind !== "suite") return all;
    return [...before, { ...only, call: scriptCall }, ...after];
  };
  const ofText = (text: string, placed: Placed, callers: string[]): Part[] => {
    let { setUp } = placed;
    return commandsOf(text).flatMap((command) => {
      if (SETS_UP.test(command)) {
        setUp = [...setUp, command];
        return [];
      }
      const isAway = setUp.some((line) => line.startsWith("cd "));
      const calls = isAway ? undefined : callsOf(command, placed.owner, around.workspaces);
      if (!calls) return [partOf(command, { ...placed, setUp }, around)];
      const parts = calls.flatMap((call) => ofCall(call, callers, setUp));
      // The manager knows the order of the workspaces, and will know of the next one.
      const spreads = calls.some((call) => call.owner !== placed.owner);
      if (!spreads || !isOneChore(parts)) return parts;
      const plainCalls = PLANS_TASKS.test(command) ? undefined : callsIn(parts);
      return [{ ...parts[0], ...placed, setUp, command, isCall: false, calls: plainCalls }];
    });
  };
  return ofCall(first, [], []);
}

function callsIn(chores: Chore[]): Call[] | undefined {
  return chores.every(({ calls }) => calls) ? chores.flatMap(({ calls = [] }) => calls) : undefined;
}

function isOneChore(parts: Part[]): parts is [Chore, ...Chore[]] {
  return parts.length > 0 && parts.every(({ kind }) => kind !== "suite" && kind === parts[0]?.kind);
}

export function partOf(
  command: string,
  placed: Placed,
  { project, ownRunner, addsModules, checkOnly }: Surroundings,
): Part {
  const within = (path: string): string => posix.join(placed.owner.folder, path);
  const isPath = (word: string): boolean => /\*|\/$/.test(word) || project.find([within(word)]).length > 0;
  const invocation = invocationOf(command, isPath, ownRunner);
  if (invocation?.runner === vitest && addsModules) invocation.runner = vitestBesideModules;
  if (invocation) return { ...placed, kind: "suite", invocation };
  const emitsNothing = (tsc: string): boolean => {
    const named = within(unquoted(/ (?:-p|--project)[= ](\S+)/.exec(tsc)?.[1] ?? "."));
    return checkOnly.has(named) || checkOnly.has(posix.join(named, "tsconfig.json"));
  };
  return { ...placed, kind: kindOf(command, placed.script, emitsNothing), command, isCall: false };
}

/** A part's command, as it runs from the root. */
export function fromRoot(placed: Placed, command: string, isCall: boolean): string {
  const { folder } = placed.owner;
  return (folder === "." ? "" : `cd ${quoted(folder)} && `) + fromOwnFolder(placed, command, isCall);
}

/** A part's command, as it runs in its package's folder. */
export function fromOwnFolder({ owner: { folder }, setUp }: Placed, command: string, isCall: boolean): string {
  const programs = [...new Set([".", folder].map(programsAbove))].join(":");
  return [...(isCall ? [] : [`export PATH="${programs}:$PATH"`]), ...setUp, command].join(" && ");
}

/** The root's programs, for a command that runs in `folder`. */
export function programsAbove(folder: string): string {
  return `$PWD/${posix.join(pathToRoot(folder), "node_modules/.bin")}`;
}

export function pathToRoot(folder: string): string {
  return folder === "." ? "." : folder.replace(/[^/]+/g, "..");
}
