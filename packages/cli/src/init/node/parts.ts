import { posix } from "node:path";
import { InputError } from "@veto/core";
import type { Project } from "../project.ts";
import { commandsOf, quoted, unquoted } from "../shell.ts";
import { type Call, callsOf } from "./calls.ts";
import { type Invocation, invocationOf } from "./invocation.ts";
import { type Kind, kindOf } from "./kinds.ts";
import type { Package } from "./package-json.ts";
import type { Runner } from "./runners/runner.ts";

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
}

export interface Suite extends Placed {
  kind: "suite";
  invocation: Invocation;
  /** The call of a script that does nothing else, and the arguments that it was given. */
  call?: { command: string; extra: string };
}

/** One thing that the test script does. */
export type Part = Chore | Suite;

export interface Surroundings {
  project: Project;
  workspaces: Package[];
  /** The library that makes `node FILE` a run of tests. */
  ownRunner: Runner | undefined;
  /** The tsconfig files that say `noEmit`. */
  checkOnly: Set<string>;
}

const SETS_UP = /^(cd|export|set|unset|source|\.) |^\w+=\S*$/;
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
    const hooks = before.length + after.length > 0 ? " --ignore-scripts" : "";
    const run = script === "test" ? "npm test" : `npm run ${quoted(script)}`;
    const placed = { owner, script, setUp };
    if (isOneChore(all)) return [{ ...all[0], ...placed, command: run + (extra && ` --${extra}`), isCall: true }];
    if (isOneChore(own)) {
      return [
        ...before,
        { ...own[0], ...placed, command: run + hooks + (extra && ` --${extra}`), isCall: true },
        ...after,
      ];
    }
    const [only] = own;
    const isDirect = own.length === 1 && only?.script === script && only.owner === owner && only.setUp === setUp;
    if (!isDirect || only.kind !== "suite") return all;
    return [...before, { ...only, call: { command: run + hooks, extra } }, ...after];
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
      return spreads && isOneChore(parts) ? [{ ...parts[0], ...placed, setUp, command, isCall: false }] : parts;
    });
  };
  return ofCall(first, [], []);
}

function isOneChore(parts: Part[]): parts is [Chore, ...Chore[]] {
  return parts.length > 0 && parts.every(({ kind }) => kind !== "suite" && kind === parts[0]?.kind);
}

export function partOf(command: string, placed: Placed, { project, ownRunner, checkOnly }: Surroundings): Part {
  const within = (path: string): string => posix.join(placed.owner.folder, path);
  const isPath = (word: string): boolean => /\*|\/$/.test(word) || project.find([within(word)]).length > 0;
  const invocation = invocationOf(command, isPath, ownRunner);
  if (invocation) return { ...placed, kind: "suite", invocation };
  const emitsNothing = (tsc: string): boolean => {
    const named = within(unquoted(/ (?:-p|--project)[= ](\S+)/.exec(tsc)?.[1] ?? "."));
    return checkOnly.has(named) || checkOnly.has(posix.join(named, "tsconfig.json"));
  };
  return { ...placed, kind: kindOf(command, placed.script, emitsNothing), command, isCall: false };
}

/** A part's command, as it runs from the root. */
export function fromRoot({ owner: { folder }, setUp }: Placed, command: string, isCall: boolean): string {
  const programs =
    folder === "."
      ? "$PWD/node_modules/.bin"
      : `$PWD/${folder.replace(/["$`\\]/g, "\\$&")}/node_modules/.bin:$PWD/node_modules/.bin`;
  return [
    ...(isCall ? [] : [`export PATH="${programs}:$PATH"`]),
    ...(folder === "." ? [] : [`cd ${quoted(folder)}`]),
    ...setUp,
    command,
  ].join(" && ");
}
