import { posix } from "node:path";
import { LANGUAGES, type Part } from "@veto/syntax";
import type { Sources } from "../repository/sources.ts";

/** What some commands go on to run. */
export interface Reach {
  /** The scripts of packages, by name. */
  scripts: Map<string, Part>;
  /** The tree's own scripts and makefiles. */
  files: Set<string>;
  /** The commands, and the text of all those scripts. */
  commands: string[];
  /** Whether one of them may start a tool that it does not name. */
  isOpaque: boolean;
}

const HARNESSES = LANGUAGES.map(({ harness }) => harness);
const INTERPRETER = /^(?:(?:ba|z|da)?sh|source|\.|perl|ruby)$/;
/** These stand before the program, and are none. */
const PREFIX = /^(?:\w+=.*|exec|env|cross-env|npx|time|if|then|else|do|!|nyc|c8|[({]|-.*)$/;
const SHELL_WORD = /^(?:#.*|\d|[)}]|fi|done|set|export|echo|printf|true|exit|test|\[|mkdir|rm|cp|mv|cat|tee)$/;
const PRELOADS =
  /(?:^|[\s"'=])(?:-r|--(?:require|import|(?:experimental-)?loader|file|config|project)|-[cp])[ =]["']?([\w./@-]+)/g;
const MAKEFILES = ["GNUmakefile", "makefile", "Makefile"];
const MAX_COMMANDS = 500;

const isShellScript = (path: string): boolean => !/\.\w+$/.test(path) || /\.(ba)?sh$/.test(path);

/** Follows commands through the scripts of packages and the tree's script files, in the root and in `folders`. */
export async function reachOf(starts: string[], sources: Sources, folders: string[] = []): Promise<Reach> {
  const [commands, places] = [new Set(starts), new Set([".", ...folders])];
  const reach = { scripts: new Map<string, Part>(), files: new Set<string>(), isOpaque: false };
  for (const command of commands) {
    if (commands.size > MAX_COMMANDS) return { ...reach, commands: [...commands], isOpaque: true };
    for (const simple of command.split(/[;&|\n]+/)) {
      const { program, rest } = wordsOf(simple);
      if (program === "cd" && rest[0]) places.add(posix.normalize(rest[0]));
      const followed = commands.size;
      let hasScript = false;
      for (const harness of HARNESSES) {
        for (const { part, commands: texts } of await harness.scriptsCalledBy(simple, [...places], sources)) {
          reach.scripts.set(part.name, part);
          hasScript ||= texts.length > 0;
          for (const text of texts) commands.add(text);
        }
      }
      const named = filesRunBy(simple).flatMap((path) => [...places].map((folder) => posix.join(folder, path)));
      for (const { path, text } of await sources.read(named.filter((path) => sources.hashOf(path)))) {
        reach.files.add(path);
        if (isShellScript(path)) commands.add(text);
      }
      const isFollowed = program !== "make" && !hasScript && commands.size > followed;
      reach.isOpaque ||= !isFollowed && !isPlain(simple, hasScript);
    }
  }
  return { ...reach, commands: [...commands] };
}

function wordsOf(command: string): { program: string; rest: string[]; line: string } {
  const words: string[] = command.match(/[^\s"']+/g) ?? [];
  const [program = "", ...rest] = words.filter((word) => !PREFIX.test(word));
  return { program, rest, line: [posix.basename(program), ...words.slice(words.indexOf(program) + 1)].join(" ") };
}

/** A package manager is plain only if the script that it calls was found. */
function isPlain(command: string, hasScript: boolean): boolean {
  const { program, line } = wordsOf(command);
  if (program === "cd") return /^cd (?!.*\.\.)[\w./@-]+$/.test(line);
  if (program === "" || SHELL_WORD.test(program)) return !/\$\(|`/.test(command);
  const callsScript = /^(npm|pnpm|yarn|run-[sp])$/.test(program);
  return (hasScript || !callsScript) && HARNESSES.some(({ plainCommands }) => plainCommands.test(line));
}

function filesRunBy(command: string): string[] {
  const { program, rest } = wordsOf(command);
  const isInterpreter = INTERPRETER.test(program) || HARNESSES.some(({ interpreters }) => interpreters.test(program));
  const script = isInterpreter && !/--test\b|\s-m\s/.test(command) ? rest.slice(0, 1) : [];
  const preloaded = [...command.matchAll(PRELOADS)].flatMap(([, path = ""]) => [path, `${path}.js`, `${path}.ts`]);
  return program === "make" ? MAKEFILES : [...(program.includes("/") ? [program] : script), ...preloaded];
}
