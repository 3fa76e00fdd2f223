import { stringify } from "yaml";
import type { BootstrapProposal, Proposal, StepProposal } from "./proposal.ts";

const OPTIONS = `
# Paths that no change may touch.
# paths: { forbid: [".github/**"] }

# Each mutant of the changed lines costs a test run, and so does the canary.
# strength: { mutants: 8, canary: true }
`;

/** The text of .veto.yml. */
export function policyText({ bootstrap, steps, test, offered = {} }: Proposal): string {
  const lines = [
    "# How Veto checks a change. It is read from the base, so an edit here applies once it has landed.",
    ...(bootstrap ? bootstrapLines(bootstrap) : []),
    ...stepsLines(steps, offered),
    "",
    "# Runs under sh, in the root of the tree.",
    ...stepLines("test", test),
    OPTIONS,
  ];
  return lines.join("\n");
}

const comment = (note: string): string => `# ${note.replace(/[\s\p{Cc}]+/gu, " ")}`;
const indented = (line: string): string => `  ${line}`;
const list = (texts: string[]): string => `[${texts.map((text) => JSON.stringify(text)).join(", ")}]`;
const field = (name: string, text: string): string[] =>
  stringify({ [name]: text }, { lineWidth: 0 })
    .trimEnd()
    .split("\n");

function bootstrapLines({ run, inputs, notes = [] }: BootstrapProposal): string[] {
  const fields = [
    ...field("run", run),
    "network: true",
    ...(inputs
      ? ["# It sees only these files, and its result is reused until one of them changes.", `inputs: ${list(inputs)}`]
      : []),
  ];
  const about = ["Installs what the steps need. No other command has network access.", ...notes];
  return ["", ...about.map(comment), "bootstrap:", ...fields.map(indented)];
}

function stepsLines(steps: Proposal["steps"], offered: Proposal["steps"]): string[] {
  const stated = Object.entries(steps).flatMap(([name, step]) => stepLines(name, step));
  const others = Object.entries(offered).map(
    ([name, { run, needs = [] }]) =>
      `${name}: { run: ${JSON.stringify(run)}${needs.length > 0 ? `, needs: ${list(needs)}` : ""} }`,
  );
  if (stated.length === 0 && others.length === 0) return [];
  const body =
    stated.length > 0
      ? ["steps:", ...[...stated, ...others.map(comment)].map(indented)]
      : ["steps:", ...others.map(indented)].map((line) => `# ${line}`);
  return ["", "# Each step is judged by itself, and sees only the files of the steps that it needs.", ...body];
}

function stepLines(name: string, { run, needs = [], report, select, files, notes = [] }: StepProposal): string[] {
  const where = report?.path ? `, path: ${JSON.stringify(report.path)}` : "";
  const fields = [
    ...field("run", run),
    ...(needs.length > 0 ? [`needs: ${list(needs)}`] : []),
    ...(report ? [`report: { format: ${report.format}${where} }`] : []),
    ...(select ? ["# Runs only some test files, and writes the same report.", ...field("select", select)] : []),
    ...(files ? ["# The base's copies of these must still pass on the new code.", `files: ${list(files)}`] : []),
  ];
  return [...notes.map(comment), `${name}:`, ...fields.map(indented)];
}
