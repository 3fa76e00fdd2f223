import { stringify } from "yaml";
import type { BootstrapProposal, Proposal, TestProposal } from "./proposal.ts";

const TEST_FILES: [glob: string, found: RegExp][] = [
  ["**/test/**", /(^|\/)test\//],
  ["**/tests/**", /(^|\/)tests\//],
  ["**/spec/**", /(^|\/)spec\//],
  ["**/__tests__/**", /(^|\/)__tests__\//],
  ["**/__snapshots__/**", /(^|\/)__snapshots__\//],
  ["**/*.test.*", /\.test\.[^/]*$/],
  ["**/*.spec.*", /\.spec\.[^/]*$/],
  ["test.*", /^test\.[^/]*$/],
  ["**/test_*.py", /(^|\/)test_[^/]*\.py$/],
  ["**/*_test.py", /_test\.py$/],
];

const ADOPTION = `
# Reasons to record as warnings, without a veto, while the team gets used to them.
# warn: [harness_changed, tests_removed]

# Paths that no change may touch.
# paths: { forbid: [".github/**"] }
`;

/** The text of .veto.yml. `paths` are those of the commit. */
export function policyText({ bootstrap, test }: Proposal, paths: Set<string>): string {
  const lines = [
    "# How Veto checks a change. It is read from the base, so an edit here applies once it has landed.",
    ...(bootstrap ? bootstrapLines(bootstrap) : []),
    ...testLines(test, paths),
    ADOPTION,
  ];
  return lines.join("\n");
}

const comment = (note: string): string => `# ${note.replace(/[\s\p{Cc}]+/gu, " ")}`;
const list = (texts: string[]): string => `[${texts.map((text) => JSON.stringify(text)).join(", ")}]`;
const runLines = (run: string): string => stringify({ run }, { lineWidth: 0 }).trimEnd().replace(/^/gm, "  ");

function bootstrapLines({ run, inputs, notes }: BootstrapProposal): string[] {
  return [
    "",
    ...["Installs what the tests need. Only this step has a network.", ...notes].map(comment),
    "bootstrap:",
    runLines(run),
    "  network: true",
    ...(inputs
      ? [
          "  # It sees only these files, and its result is reused until one of them changes.",
          `  inputs: ${list(inputs)}`,
        ]
      : []),
  ];
}

function testLines({ commands, report, notes }: TestProposal, paths: Set<string>): string[] {
  const files = TEST_FILES.filter(([, found]) => [...paths].some((path) => found.test(path))).map(([glob]) => glob);
  const where = report?.path ? `, path: ${JSON.stringify(report.path)}` : "";
  return [
    "",
    ...["Runs under sh, in the root of the tree.", ...notes].map(comment),
    "test:",
    runLines(commands.join(" &&\n")),
    ...(report
      ? [
          "  # Each test is compared with the base, so that deleting or skipping one is seen.",
          `  report: { format: ${report.format}${where} }`,
          "  # allow_removed: true           # a change may delete or skip tests",
          "  # tolerate_base_failures: true  # a test that already fails on the base is only a warning",
        ]
      : []),
    "  # retries: 2                    # a pass on a retry is recorded as flaky",
    "  # pin: true                     # the base's test files must still pass on the new code",
    "  # prove: true                   # one of the change's tests must fail on the old code",
    ...(files.length > 0 ? ["  # What pin and prove take for tests.", `  files: ${list(files)}`] : []),
  ];
}
