// What there is to say about a manifest. The text and the markdown forms differ only in how they set it out.
import {
  type CoverageSummary,
  commandLine,
  InputError,
  lineRanges,
  type Manifest,
  meaningOf,
  type NamedTests,
  needsSignoff,
  type Outcome,
  type Owner,
  placeOf,
  REASONS,
  type Reason,
  type ReasonInfo,
  type SignoffItem,
  type Strength,
  signoffCommandFor,
  type TestSummary,
  type Witness,
} from "@veto/core";
import { counted } from "./lines.ts";

const MEANINGS: Partial<Record<Outcome, string>> = {
  rejected: "The change must not be merged as it is.",
  inconclusive: "It could not be judged, and the change is not to blame.",
  not_reproduced: "The failure does not occur at this commit. No change is warranted.",
  reproduced: "The failure is real at this commit, and is worth fixing.",
  cancelled: "It was withdrawn before it was judged.",
};

/** The outcome as a person is told it. */
export function headlineOf(manifest: Manifest): { label: string; meaning: string } {
  const { outcome } = manifest;
  if (!needsSignoff(manifest)) return { label: outcome, meaning: MEANINGS[outcome] ?? meaningOf(manifest) };
  return {
    label: "needs sign-off",
    meaning: "Veto cannot tell whether these edits are intended. A maintainer has to read the items below.",
  };
}

/** The open items say all that their reasons would. */
export function reasonsOf({ reasons, signoff }: Manifest): Reason[] {
  return signoff?.needed.length ? reasons.filter(({ code }) => code !== "signoff_required") : reasons;
}

/** Where a review is kept, as flags for the commands that find it. Undefined when there is only an envelope. */
export type Where = "" | " --local" | undefined;

export function signoffCommand({ id }: Manifest, item: SignoffItem, where: Where): string {
  return commandLine(signoffCommandFor(item) + (where ?? ""), id);
}

export function logsCommand(manifest: Manifest, where: Where): string | undefined {
  return where !== undefined && mainLogOf(manifest) ? commandLine(`logs${where}`, manifest.id) : undefined;
}

export const WHOSE: Record<Owner, string> = {
  reviewer: "from the reviewer",
  change: "the change's fault",
  repository: "the repository's fault",
  environment: "the environment's fault",
};

const TEST_GROUPS = [
  ["newly_failing", "Newly failing"],
  ["removed", "Removed or skipped"],
  ["failing_on_base", "Failing on the base too"],
  ["flaky", "Flaky"],
  ["fixed", "Fixed"],
  ["renamed", "Renamed"],
] as const;

/** A later release may sign a code that this one has no advice for. */
export function adviceFor({ code }: Reason): string | undefined {
  return new Map<string, ReasonInfo>(Object.entries(REASONS)).get(code)?.advice;
}

export function shortHash(ref: string): string {
  return /^[0-9a-f]{40,64}$/.test(ref) ? ref.slice(0, 7) : ref;
}

/** Such as `4f2a91c on main`. */
export function subjectOf({ task, subject }: Manifest): string {
  const digest = subject.patch_digest ? ` ${subject.patch_digest.replace("sha256:", "").slice(0, 7)}` : "";
  if (task.kind === "bundle") return `bundle${digest}`;
  const judged = task.kind === "patch" ? `patch${digest}` : shortHash(subject.head ?? task.head ?? task.kind);
  if (task.kind === "finding") return `${task.finding.title} at ${judged}`;
  const base = task.base ?? subject.base;
  return base ? `${judged} on ${shortHash(base)}` : judged;
}

export function durationOf({ run }: Manifest): string {
  const seconds = Math.max(0, Date.parse(run.finished_at) - Date.parse(run.started_at)) / 1000;
  if (seconds < 120) return `${seconds.toFixed(1)} s`;
  return `${Math.floor(seconds / 60)} min ${Math.floor(seconds % 60)} s`;
}

export function testGroupsOf({
  tests,
  step_tests = {},
}: Manifest): (NamedTests & { group: string; title: string; step?: string })[] {
  const groupsOf = (summary: TestSummary, step?: string) =>
    TEST_GROUPS.map(([group, title]) => ({ ...summary[group], group, title, step }));
  const ofSteps = Object.entries(step_tests).flatMap(([step, summary]) => groupsOf(summary, step));
  return [...(tests ? groupsOf(tests) : []), ...ofSteps].filter(({ count }) => count > 0);
}

/** The places in the change that no test holds. */
export function gapsOf({ strength, coverage = {} }: Manifest): { title: string; items: string[] }[] {
  const uncovered = Object.values(coverage).flatMap((measure) => measure.uncovered ?? []);
  return [
    {
      title: "Surviving mutants",
      items: (strength?.survivors ?? []).map((one) => `${placeOf(one)}: ${one.from} → ${one.to}`),
    },
    { title: "Uncovered changed lines", items: uncovered.map(({ file, lines }) => `${file}:${lineRanges(lines)}`) },
  ].filter(({ items }) => items.length > 0);
}

/** A call, and what each version makes of it. */
export function witnessLines({ call, old, new: now }: Witness): [label: string, text: string][] {
  return [
    ["call", call],
    ["old", old],
    ["new", now],
  ];
}

/** The log that a person would read first. */
export function mainLogOf({ artifacts, reasons }: Manifest): string | undefined {
  const logs = Object.keys(artifacts).filter((name) => name.endsWith("_log"));
  const first = reasons.flatMap(({ code, step = code === "bootstrap_failed" ? "bootstrap" : undefined }) =>
    step ? [`${step}_log`, `base_${step}_log`] : [],
  );
  return [...first, "test_log", ...logs].find((name) => logs.includes(name));
}

/** The artifact of that name, or the log of the step of that name. Throws InputError. */
export function chooseArtifact(manifest: Manifest, name: string | undefined): [name: string, digest: string] {
  const artifacts = Object.entries(manifest.artifacts);
  const wanted = name ?? mainLogOf(manifest) ?? "";
  const found =
    artifacts.find(([artifact]) => artifact === wanted) ??
    artifacts.find(([artifact]) =>
      [wanted, `${wanted}_log`].some((typed) => typed.toLowerCase() === artifact.toLowerCase()),
    );
  if (found) return found;
  if (artifacts.length === 0) throw new InputError("the review has no log or other artifact, since no command ran");
  const names = artifacts.map(([artifact]) => artifact).join(", ");
  throw new InputError(`the review has no ${name ?? "log"}; its artifacts are ${names}`);
}

export interface Fact {
  label: string;
  text: string;
  /** The text holds nothing that a task or a repository wrote. */
  own?: boolean;
}

/** A result means less if the task chose its own rules, so that is said. */
function overridesOf({ task, policy, subject }: Manifest): string[] {
  if (!policy || subject.repo === undefined) return [];
  const sections = Object.keys(task.policy ?? {});
  return [
    ...(sections.length > 0 ? [`--policy overrides ${sections.join(", ")}`] : []),
    ...Object.entries(task.commands ?? {}).map(([name, run]) => `--${name} overrides ${name}.run with: ${run}`),
  ];
}

export function factsOf(manifest: Manifest): Fact[] {
  const {
    task,
    subject,
    reasons,
    review,
    tests,
    step_tests = {},
    coverage,
    strength,
    reproduction,
    series,
    run,
  } = manifest;
  const facts: Fact[] = [];
  if (subject.merged) {
    const [base, tree] = [subject.base, subject.tree].map((hash) => shortHash(hash ?? "unknown"));
    facts.push({ label: "Merge", text: `judged as merged into ${base}, which gives the tree ${tree}` });
  }
  facts.push(...overridesOf(manifest).map((text) => ({ label: "Policy", text })));
  if (review) {
    facts.push({
      label: "Reviewer",
      text: `${review.pass ? "approves" : "rejects"}, score ${review.score}`,
      own: true,
    });
    if (review.next_hint) facts.push({ label: "Hint", text: review.next_hint });
  }
  if (tests) facts.push({ label: "Tests", text: tally(tests), own: true });
  for (const [step, summary] of Object.entries(step_tests))
    facts.push({ label: "Tests", text: `${step}: ${tally(summary)}` });
  if (task.kind === "patch" && task.repo === undefined && reasons.length === 0) {
    facts.push({ label: "Tests", text: "none ran: a diff with no repository is only read", own: true });
  }
  if (coverage) facts.push(...coverageLines(coverage).map((text) => ({ label: "Coverage", text })));
  if (strength && strength.mutants + strength.unbuilt + strength.left > 0) {
    facts.push({ label: "Mutants", text: mutantsTried(strength), own: true });
  }
  if (reproduction) {
    const { command, runs, failures, reproduced } = reproduction;
    const otherwise = failures > reproduced ? `; ${failures - reproduced} failed in another way` : "";
    const rate = `reproduced in ${reproduced} of ${counted(runs, "run")}${otherwise}`;
    facts.push({ label: "Command", text: command }, { label: "Rate", text: rate, own: true });
  }
  if (series) {
    const { name, attempt, score_history, plateau } = series;
    facts.push({ label: "Series", text: `${name}, attempt ${attempt}` });
    if (score_history.length > 0) facts.push({ label: "Scores", text: scoresOf(score_history, plateau), own: true });
  }
  if (run.sandbox === "none") facts.push({ label: "Sandbox", text: "none: commands ran on the host", own: true });
  return facts;
}

const SCORES_SHOWN = 10;

export function scoresOf(history: number[], plateau: boolean): string {
  const scores = [...(history.length > SCORES_SHOWN ? ["…"] : []), ...history.slice(-SCORES_SHOWN)].join(" → ");
  return plateau ? `${scores} (a plateau: stop, or try another approach)` : scores;
}

function tally({ total, passed, failed, skipped, reused }: TestSummary): string {
  const earlier = reused ? ` (${reused} taken from an earlier run)` : "";
  return `${passed} passed, ${failed} failed, ${skipped} skipped, of ${total}${earlier}`;
}

function mutantsTried({ mutants, caught, unbuilt, left }: Strength): string {
  const others = [...(unbuilt > 0 ? [`${unbuilt} did not build`] : []), ...(left > 0 ? [`${left} not tried`] : [])];
  return [`${caught} of ${mutants} caught`, ...others].join(", ");
}

function coverageLines(coverage: CoverageSummary): string[] {
  // Rounded down, so that a figure below its floor never prints as the floor.
  const percent = ({ covered, total }: { covered: number; total: number }): string =>
    total === 0 ? "none to cover" : `${Math.floor((covered * 10_000) / total) / 100}%`;
  return Object.entries(coverage).map(
    ([measure, { floor, head, base }]) =>
      `${measure} ${percent(head)} (floor ${floor}%${base ? `, base ${percent(base)}` : ""})`,
  );
}
