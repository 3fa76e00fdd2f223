import { type Policy, REASONS, rulesOf } from "@veto/core";
import { matcherOf } from "@veto/globs";
import { counted, oneLine } from "../reviews/output/lines.ts";
import { commitsWith, type Reviewed, type Summary } from "./summary.ts";

/** What follows for the policy from what the backtest saw. `policy` is that of its last review. */
export function adviceOn(summary: Summary, policy: Policy | null, generated: string[]): string[] {
  const all = [unjudged, rejections, waivers, questions, flakes, cost, blindness];
  return all.flatMap((advise) => advise(summary, policy, generated));
}

/** A regression should be stopped, so a question or a rejection says nothing against the policy. */
export function adviceOnRegressions(summary: Summary, policy: Policy | null): string[] {
  const misses = "Read each regression that passed with `veto show --local ID`: its account says why each file did.";
  return [...(summary.passed > 0 ? [misses] : []), ...unjudged(summary, policy, [])];
}

/** `generated` are the globs of the files that a tool writes. */
type Advice = (summary: Summary, policy: Policy | null, generated: string[]) => string[];

/** Those that at least `least` commits have. */
const frequent = (commits: Reviewed[], least: number, namesOf: (commit: Reviewed) => string[]): [string, number][] =>
  Object.entries(commitsWith(commits, namesOf))
    .filter(([, count]) => count >= least)
    .slice(0, 5);

const unjudged: Advice = ({ commits }) => {
  const open = commits.filter(({ answer }) => answer === "inconclusive");
  const newest = commits.at(-1)?.answer !== "inconclusive";
  const codes = frequent(open, 1, ({ reasons }) =>
    reasons.map(({ code }) => code).filter((code) => code !== "signoff_required"),
  );
  return codes.map(([code, count]) => {
    const start = `${counted(count, "commit")} could not be judged (${code}).`;
    if (code !== "base_broken")
      return `${start} ${Object.entries(REASONS).find(([known]) => known === code)?.[1].advice ?? ""}`.trim();
    return newest
      ? `${start} The policy works on the newest commit, so those parents were broken or need other commands.`
      : `${start} The policy's commands fail on the newest parent too: fix them first, with \`veto logs --local ${commits.at(-1)?.id}\`.`;
  });
};

const rejections: Advice = ({ commits }) => {
  const rejected = commits.filter(({ answer }) => answer === "rejected");
  if (rejected.length === 0) return [];
  const has = (codes: string[]): number =>
    rejected.filter(({ reasons }) => reasons.some(({ code }) => codes.includes(code))).length;
  const askable = has(["tests_removed", "tests_weakened", "harness_changed"]);
  const steps = frequent(rejected, 2, ({ reasons }) =>
    reasons.flatMap(({ code, step }) => (code === "step_failed" && step ? [step] : [])),
  );
  return [
    "Read each rejected commit with `veto show --local ID`. It either broke something, or the policy does not fit it.",
    ...(askable > 0
      ? [
          `Edits of tests or their settings were rejected in ${counted(askable, "commit")}. \`signoff: ask\` asks a maintainer instead.`,
        ]
      : []),
    ...steps.map(
      ([step, count]) =>
        `The step ${step} rejected ${count} commits. If the team does not enforce it, remove it or narrow it with \`when\`.`,
    ),
    ...(has(["coverage_low"]) > 1
      ? ["Several commits are below the coverage floor. Lower the floor, or list coverage_low under `warn`."]
      : []),
    ...(has(["tests_timed_out", "limit_exceeded"]) > 0
      ? ["Some tests exceeded a limit. If they are sound, raise `timeout_s` or `limits`."]
      : []),
  ];
};

const askedFiles = ({ items }: Reviewed): string[] => items.flatMap(({ file }) => file ?? []);

const waivers: Advice = ({ commits }, _policy, generated) => {
  const asked = commits.flatMap(askedFiles);
  const globs = generated.filter((glob) => asked.some(matcherOf([glob])));
  if (globs.length === 0) return [];
  const count = commits.filter((commit) => askedFiles(commit).some(matcherOf(globs))).length;
  return [
    `Files that look generated needed a sign-off in ${counted(count, "commit")}. If nobody reads them, set \`paths: { unread: ${JSON.stringify(globs)} }\`.`,
  ];
};

/** For a file that is asked about again and again, by the kind of its items. Other kinds are asked about on purpose. */
const REMEDIES: [kinds: string[], advice: string][] = [
  [["untested_code", "unchecked"], "Give it tests or, if nobody need read it, list it in `paths.unread`."],
  [
    ["harness_changed", "assertion_changed"],
    "If it is neither a test nor a tool's settings, leave it out of `files` and `harness`.",
  ],
];

const questions: Advice = ({ commits }, _policy, generated) => {
  const least = Math.max(3, commits.length / 10);
  return REMEDIES.flatMap(([kinds, advice]) => {
    const filesOf = ({ items }: Reviewed): string[] =>
      items.flatMap(({ kind, file }) => (file && kinds.includes(kind) && !matcherOf(generated)(file) ? file : []));
    return frequent(commits, least, filesOf).map(
      ([file, count]) => `${oneLine(file)} needed a sign-off in ${count} commits. ${advice}`,
    );
  });
};

const flakes: Advice = ({ commits }) =>
  frequent(commits, 1, ({ flaky }) => flaky).map(
    ([name, count]) =>
      `The test "${oneLine(name)}" flaked in ${counted(count, "review")}. Fix it, or list it with \`veto flaky add\`.`,
  );

const cost: Advice = ({ commits, test_runs, test_runs_by_label: { mutant = 0 }, worst_test_runs }, policy) => {
  if (!policy) return [];
  const installs = commits.reduce((sum, { bootstraps }) => sum + bootstraps, 0);
  return [
    ...(mutant > test_runs / 2
      ? [
          `Mutants took ${mutant} of the ${test_runs} test runs. A \`strength.mutants\` below ${rulesOf(policy).strength.mutants} costs less, and finds fewer untested lines.`,
        ]
      : []),
    ...(policy.test?.report && !policy.test.select && worst_test_runs > 4
      ? [
          `One review ran the whole suite ${worst_test_runs} times. With \`test.select\`, a rerun takes only the files that matter.`,
        ]
      : []),
    ...(policy.bootstrap && !policy.bootstrap.inputs && installs > 2
      ? [`Bootstrap ran ${installs} times. With \`bootstrap.inputs\`, it runs only when one of those files changes.`]
      : []),
  ];
};

const blindness: Advice = (_summary, policy) => {
  if (!policy?.test || policy.test.report) return [];
  return ["Only the exit code was judged, so a skipped test goes unseen. Give `test` a `report`."];
};
