import { shellQuoted } from "@veto/core";

const WORD = /(?:"(?:\\.|[^"\\])*"|'[^']*'|\$\([^)]*\)|\\.|\S)+/g;
const COMMAND = /(?:"(?:\\.|[^"\\])*"|'[^']*'|\\.|[^&;\n]|(?<!&)&(?!&))+/g;
const COMPOUND = /^(?:[({]|(?:if|for|while|until|case)\s)/;

/** The words of a command as they are written, with their quotes. */
export const wordsOf = (command: string): string[] => command.match(WORD) ?? [];

export const unquoted = (word: string): string => word.replace(/"((?:\\.|[^"\\])*)"|'([^']*)'/g, "$1$2");

export function quoted(text: string): string {
  return /^[\w@%+=:,./-]+$/.test(text) ? text : shellQuoted(text);
}

/** The commands that `&&` and `;` join. A script with a branch, a loop or a group stays whole. */
export function commandsOf(script: string): string[] {
  const commands = (script.match(COMMAND) ?? []).map((command) => command.trim()).filter(Boolean);
  return commands.some((command) => COMPOUND.test(command)) ? [script] : commands;
}

/** Runs every command whatever the others did, and fails if any failed. Each may change its folder. */
export function allOf(commands: string[]): string {
  if (commands.length === 1) return commands.join("");
  return ["status=0", ...commands.map((command) => `(${command}) || status=1`), "exit $status"].join("\n");
}

/** Pipes a script's output through a filter and keeps its exit code, for which sh has no option. */
export function piped(script: string, filter: string): string {
  return `{ (${script}); echo $? > ~/status; } | ${filter}\nexit "$(cat ~/status)"`;
}

/** Runs each command only if those before it passed. Each may change its folder. */
export function inTurn(commands: string[]): string {
  if (commands.length === 1) return commands.join("");
  return commands.map((command) => (/[;&|\n]/.test(command) ? `(${command})` : command)).join(" &&\n");
}
