// Flags that several commands share.
import { type Command, InvalidArgumentError, Option } from "commander";

/** A flag that takes one of `values`, in any letter case. */
export function choiceOption(flags: string, description: string, values: readonly string[]): Option {
  return new Option(flags, description).choices(values).argParser((value) => oneOf(values, value));
}

function oneOf(values: readonly string[], typed: string): string {
  const value = typed.trim().toLowerCase();
  if (!values.includes(value)) throw new InvalidArgumentError(`Expected one of ${values.join(", ")}.`);
  return value;
}

export function repeated(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export function wholeNumber(typed: string): number {
  if (!/^[1-9]\d{0,14}$/.test(typed)) throw new InvalidArgumentError("Expected a whole number above 0.");
  return Number(typed);
}

export function examples(...lines: string[]): string {
  return `\nExamples:\n${lines.map((line) => `  ${line}`).join("\n")}`;
}

export const EXITS = `
Exit codes: 0 approved, passed or not reproduced; 1 rejected or reproduced; 3 inconclusive or cancelled;
2 bad usage, an invalid task or an unreachable fleet.`;

export const jsonOption = (): Option => new Option("--json", "print only JSON, one document a line");

export const unsafeOption = (): Option =>
  new Option("--unsafe-no-sandbox", "run the change's commands on this host, unconfined; the manifest records it");

export function withFormats(command: Command): Command {
  const formats = ["text", "json", "markdown"];
  return command
    .optionsGroup("Output:")
    .addOption(jsonOption().conflicts("format"))
    .addOption(choiceOption("--format <format>", "markdown suits a pull request comment", formats))
    .optionsGroup("Options:");
}

export function withTasks(command: Command): Command {
  return command
    .argument("[files...]", "tasks as JSON, JSON Lines or YAML; - is stdin")
    .optionsGroup("The task (with files, these replace the fields of each task):")
    .option("--repo <repo>", "a git URL or a path (default: the current repository)")
    .option("--base <ref>", "the trusted side, which gives the policy (default: the default branch)")
    .option("--head <ref>", "the commit to judge (default: HEAD); uncommitted edits are not part of it")
    .option("--patch <file>", "a diff to judge instead; it is applied only with --repo or --base")
    .option("--bootstrap <command>", "replaces bootstrap.run in the policy")
    .option("--test <command>", "replaces test.run in the policy")
    .option("--policy <file>", "its sections replace those of .veto.yml on the base; or a literal {…}")
    .option("--review <file>", "the reviewer's reply; or a literal {…}")
    .option("--integrates <ref>", "a commit that must be an ancestor of the head; repeatable", repeated)
    .option("--merge", "judge the merge into the base's tip, whatever the policy says")
    .option("--no-merge", "judge the head unmerged; on a fleet this needs the policy scope")
    .option("--id <id>", "the review's id; submitting the same id and content again gives the same review")
    .option("--series <name>", "the name shared by successive attempts at one change")
    .option("--supersede", "cancel the series' earlier attempts")
    .option(
      "--sequence <n>",
      "this attempt's place in the series, so that a late one cancels no newer one",
      wholeNumber,
    )
    .addOption(choiceOption("--priority <priority>", "its place in the queue", ["high", "normal", "low"]))
    .option("--label <key=value>", "kept in the manifest; repeatable", repeated)
    .optionsGroup("Options:");
}

export const localOption = (): Option => new Option("--local", "use this machine's store, even if there is a fleet");

/** For a flag that takes several of `values`: repeated, or with commas or spaces between. */
export function severalOf(values: readonly string[]): (typed: string, earlier?: string[]) => string[] {
  return (typed, earlier = []) => [...new Set([...earlier, ...typed.split(",").map((value) => oneOf(values, value))])];
}

/** Timers overflow past 24 days, and would then fire at once. */
export function seconds(typed: string): number {
  if (/^\d{1,6}(\.\d{1,3})?$/.test(typed)) return Number(typed);
  throw new InvalidArgumentError("Expected a number of seconds below 1000000.");
}

function port(typed: string): number {
  if (!/^\d{1,5}$/.test(typed) || Number(typed) > 65_535)
    throw new InvalidArgumentError("Expected a port, from 0 to 65535.");
  return Number(typed);
}

export function withAddress(command: Command, defaultPort: number): Command {
  return command
    .option("--port <n>", "0 takes any free port", port, defaultPort)
    .option("--host <address>", "the address to listen on", "127.0.0.1");
}
