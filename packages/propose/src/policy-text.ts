import { stringify } from "yaml";
import type { BootstrapProposal, Proposal, StepProposal } from "./proposal.ts";

const OPTIONS = `
# Each mutant of the changed lines costs a run of the tests that reach it, and so does the canary.
# strength: { mutants: 8, canary: true }
`;

/** The text of .veto.yml. */
export function policyText(proposal: Proposal): string {
  const { bootstrap, steps, test, offered = {}, generated = [] } = proposal;
  const lines = [
    "# How Veto checks a change. It is read from the base, so an edit here applies once it has landed.",
    ...toolchainLines(proposal),
    ...(bootstrap ? bootstrapLines(bootstrap) : []),
    ...stepsLines(steps, offered),
    "",
    `# Runs under sh, in ${test.dir ? "the folder `dir`" : "the root of the tree"}.`,
    ...stepLines("test", test),
    ...pathsLines(generated),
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

function toolchainLines({ toolchain = {}, hasToolchain }: Proposal): string[] {
  const versions = Object.entries(toolchain).map(([tool, range]) => `${tool}: ${JSON.stringify(range)}`);
  if (versions.length === 0) return [];
  const line = `toolchain: { ${versions.join(", ")} }`;
  return [
    "",
    "# The repository names these versions. A worker that lacks one runs nothing.",
    hasToolchain ? line : `# ${line}`,
  ];
}

function pathsLines(generated: string[]): string[] {
  const unread = [
    "#   # These look generated. Listed here, they are never asked about.",
    `#   unread: ${list(generated)}`,
  ];
  return [
    "",
    "# paths:",
    "#   # No change may touch these.",
    '#   forbid: [".github/**"]',
    ...(generated.length > 0 ? unread : []),
  ];
}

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
    ([name, { dir, run, needs = [] }]) =>
      `${name}: { ${dir ? `dir: ${JSON.stringify(dir)}, ` : ""}run: ${JSON.stringify(run)}${needs.length > 0 ? `, needs: ${list(needs)}` : ""} }`,
  );
  if (stated.length === 0 && others.length === 0) return [];
  const body =
    stated.length > 0
      ? ["steps:", ...[...stated, ...others.map(comment)].map(indented)]
      : ["steps:", ...others.map(indented)].map((line) => `# ${line}`);
  return ["", "# Each step is judged by itself, and sees only the files of the steps that it needs.", ...body];
}

function stepLines(name: string, step: StepProposal): string[] {
  const { dir, run, needs = [], report, select, isolated, files, notes = [] } = step;
  const where = report?.path ? `, path: ${JSON.stringify(report.path)}` : "";
  const fields = [
    ...(dir ? field("dir", dir) : []),
    ...field("run", run),
    ...(needs.length > 0 ? [`needs: ${list(needs)}`] : []),
    ...(report ? [`report: { format: ${report.format}${where} }`] : []),
    ...(select ? ["# Runs only some test files, and writes the same report.", ...field("select", select)] : []),
    ...(isolated
      ? ["# The runner keeps test files apart, so a change runs only those that it can affect.", "isolated: true"]
      : []),
    ...(files ? ["# The base's copies of these must still pass on the new code.", `files: ${list(files)}`] : []),
  ];
  return [...notes.map(comment), `${name}:`, ...fields.map(indented)];
}
