import { matcherOf } from "@veto/globs";
import { unquoted, wordsOf } from "../shell.ts";
import type { Package } from "./package-json.ts";

/** A script that a command runs, with the arguments that it adds. */
export interface Call {
  owner: Package;
  script: string;
  extra: string;
}

const CALL =
  /^(?:(?:nyc|c8)(?: --?\S+)* )?(?:npm|pnpm|yarn|bun(?= run )|node --run)(?: run(?:-script)?| -s| --silent)* ([\w:./-]+)(?: -s| --silent| --if-present)*(?: --(?= |$))?(.*)$/;
const IN_SEQUENCE = /^(?:run-[sp]|npm-run-all2?|concurrently) (.*)$/;
const IN_WORKSPACES =
  /^(?:npx |pnpm (?:exec )?|yarn )?(?:turbo|lerna run|nx run-many) |^npm\b.* (?:--workspaces?|-ws?)(?:[= ]|$)|^pnpm\b.* (?:-r|--recursive|--filter|-F)(?:[= ]|$)|^yarn workspaces? /;
const FILTER = /(?:--workspace|-w|--filter|-F|--scope|^yarn workspace)[= ](\S+)/g;

/** The scripts that a command only runs. Undefined for a command that does its own work. */
export function callsOf(command: string, owner: Package, workspaces: Package[]): Call[] | undefined {
  if (/[|>]/.test(command)) return undefined;
  if (owner.folder === "." && IN_WORKSPACES.test(command)) return inWorkspaces(command, workspaces);
  const [, script = "", extra = ""] = CALL.exec(command) ?? [];
  if (Object.hasOwn(owner.scripts, script)) return [{ owner, script, extra }];
  const patterns = wordsOf(IN_SEQUENCE.exec(command)?.[1] ?? "").filter((word) => !word.startsWith("-"));
  const scripts = patterns.map((word) =>
    namesLike(unquoted(word).replace(/^(npm|pnpm|yarn|bun)(:| run | )/, ""), owner),
  );
  if (scripts.length === 0 || scripts.some((names) => names.length === 0)) return undefined;
  return scripts.flat().map((name) => ({ owner, script: name, extra: "" }));
}

function namesLike(pattern: string, { scripts }: Package): string[] {
  // In these patterns a colon divides a name, as a slash divides a path.
  const matches = matcherOf([pattern.replaceAll(":", "/")]);
  return Object.keys(scripts).filter((name) =>
    pattern.includes("*") ? matches(name.replaceAll(":", "/")) : name === pattern,
  );
}

function inWorkspaces(command: string, workspaces: Package[]): Call[] | undefined {
  const filters = [...command.matchAll(FILTER)].map(([, word = ""]) => unquoted(word).replace(/^(!?)\.\//, "$1"));
  const matches = matcherOf(filters.length > 0 ? filters : ["**"]);
  const chosen = workspaces.filter(({ name, folder }) => matches(name) || matches(folder));
  const [own = "", extra = ""] = command.replace(FILTER, "").split(/ --(?= )/);
  const calls = wordsOf(own)
    .flatMap((word) =>
      unquoted(word)
        .replace(/^--targets?=/, "")
        .split(","),
    )
    .flatMap((script) =>
      chosen.filter(({ scripts }) => isWritten(scripts, script)).map((owner) => ({ owner, script, extra })),
    );
  return calls.length > 0 ? calls : undefined;
}

/** `npm init` writes a test script that only fails. */
export function isWritten(scripts: Record<string, string>, name: string): boolean {
  return Object.hasOwn(scripts, name) && !scripts[name]?.includes("no test specified");
}
