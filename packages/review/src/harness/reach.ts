import { posix } from "node:path";
import { matcherOf } from "@veto/globs";
import type { Sources } from "../repository/sources.ts";
import { parsePackage } from "./package-json.ts";

/** What some commands go on to run. */
export interface Reach {
  /** The names of package scripts, in whichever package. */
  scripts: Set<string>;
  /** The tree's own scripts and makefiles. */
  files: Set<string>;
  /** The commands, and the text of all those scripts. */
  commands: string[];
}

const CALLER = /\b(?:npm|pnpm|yarn|bun|turbo|lerna|nx|run-[sp]|npm-run-all2?|concurrently|node(?= --run))\b(.*)/;
/** An install that names packages runs none of the tree's own scripts. */
const INSTALLS =
  /\b(?:npm (?:ci|i|install)|pnpm (?:i|install)|yarn(?: install)?)(?!.*--ignore-scripts)(?: +(?:--[\w-]+[ =][^\s-]\S*|-\S+|\d?>\S*))*[\s)}]*$/;
const INSTALL_SCRIPTS = ["install", "prepare"];
const INTERPRETER = /^(?:(?:ba|z|da)?sh|source|\.|node|tsx|ts-node|python[\d.]*|perl|ruby)$/;
/** These stand before the program, and are none. */
const PREFIX = /^(?:\w+=.*|exec|env|cross-env|npx|time|if|then|else|do|!|nyc|c8|[({]|-.*)$/;
const PRELOADS =
  /(?:^|[\s"'=])(?:-r|--(?:require|import|(?:experimental-)?loader|file|config|project)|-[cp])[ =]["']?([\w./@-]+)/g;
const MAKEFILES = ["GNUmakefile", "makefile", "Makefile"];
const MAX_COMMANDS = 500;

/** Follows commands through the scripts of the root's package, of `packages`, and through the tree's script files. */
export async function reachOf(starts: string[], sources: Sources, packages: string[] = []): Promise<Reach> {
  const manifests = await sources.read([...new Set(["package.json", ...packages])]);
  const defined = manifests.flatMap(({ text }) => Object.entries(parsePackage(text).scripts));
  const [commands, scripts, files] = [new Set(starts), new Set<string>(), new Set<string>()];
  for (const command of commands) {
    if (commands.size > MAX_COMMANDS) break;
    for (const part of command.split(/[;&|\n]+/)) {
      for (const name of scriptsCalledBy(part, defined)) scripts.add(name);
      for (const path of filesRunBy(part).filter((path) => sources.hashOf(path) && !files.has(path))) {
        const text = await sources.text(path);
        if (text === undefined) continue;
        files.add(path);
        if (!/\.\w+$/.test(path) || /\.(ba)?sh$/.test(path)) commands.add(text);
      }
    }
    for (const [name, text] of defined) if (scripts.has(name)) commands.add(String(text));
  }
  return { scripts, files, commands: [...commands] };
}

function scriptsCalledBy(command: string, defined: [string, unknown][]): string[] {
  const words = CALLER.exec(command)?.[1]?.match(/[\w:.*-]+/g) ?? [];
  const names = words.flatMap((word) => {
    const name = word.replace(/^(npm|pnpm|yarn):/, "").replace(/^(t|tst)$/, "test");
    if (!name.includes("*")) return name;
    const matches = matcherOf([name.replaceAll(":", "/")]);
    return defined.map(([other]) => other).filter((other) => matches(other.replaceAll(":", "/")));
  });
  return [...names, ...(INSTALLS.test(command) ? INSTALL_SCRIPTS : [])].flatMap((name) => [
    name,
    `pre${name}`,
    `post${name}`,
  ]);
}

function filesRunBy(command: string): string[] {
  const words = command.match(/[^\s"']+/g) ?? [];
  const [program = "", ...rest] = words.filter((word) => !PREFIX.test(word));
  const isRunner = /--test\b|\s-m\s/.test(command);
  const script = INTERPRETER.test(program) && !isRunner ? rest.slice(0, 1) : [];
  const preloaded = [...command.matchAll(PRELOADS)].flatMap(([, path = ""]) => [path, `${path}.js`, `${path}.ts`]);
  const paths = program === "make" ? MAKEFILES : [...(program.includes("/") ? [program] : script), ...preloaded];
  return paths.map((path) => posix.normalize(path));
}
