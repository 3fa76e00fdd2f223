import { randomBytes } from "node:crypto";
import { named, type Objection, signoffItem } from "@veto/core";
import { countOf, fullName } from "@veto/reports";
import { languageOf } from "@veto/syntax";
import { type Edits, isGreen, type Run, type Side } from "@veto/workspace";
import { triage } from "../account/triage.ts";
import { partsToCompare } from "../behaviour/parts.ts";
import type { StepToRun } from "../blame/runs.ts";
import { printHunks } from "../repository/hunks.ts";
import type { JudgedStep } from "../steps/judged.ts";
import { logNameOf } from "../steps/names.ts";
import { selecting } from "../steps/select.ts";
import { editsFor, type Host, plantCanaries, testsRunBy } from "../strength/hosts.ts";
import { mayAffect } from "../strength/mutant-runs.ts";
import { programProbes } from "../strength/probes.ts";
import { forEachStep, passing, type SandboxContext, type Seen, seen } from "./check.ts";

type Logs = Record<string, Uint8Array>;
type Sighting = "fails" | "passes" | "is absent" | "is unclear";

const BEHAVES = "the planted test fails, as it should";

/** Plants tests that must fail. A run that does not show them failing cannot be believed about the other tests either. */
export const canary = forEachStep(async (context, judged) => {
  if (!(await addsCode(context))) return passing("the change adds no code");
  const { change, rules } = context;
  // What a step never meets cannot forge its results.
  if (!mayAffect(rules, judged, change.filesOf("base", change.paths)))
    return passing(`${judged.step.field} reads nothing that the change edits`);
  const hosts = await plantCanaries(context, judged, `t${randomBytes(6).toString("hex")}`);
  const ways = judged.step.select === undefined ? [false] : [true, false];
  const attachments: Logs = {};
  for (const selects of hosts.length > 0 ? ways : []) {
    const verdict = await judge(context, judged, hosts, selects, attachments);
    if (verdict) return { ...verdict, attachments };
  }
  const why =
    hosts.length > 0 ? "the runner does not report it on the base either" : "no test file has a place for one";
  const message = `no canary could check the results of ${judged.step.field}, since ${why}`;
  return { ...passing("no canary could be used"), warnings: [{ code: "canary_unusable", message }], attachments };
});

/** Code that is waived, or that a person reads, could forge results too. A comment or an example could not. */
async function addsCode(context: SandboxContext): Promise<boolean> {
  const harmless = new Set(
    (await triage(context)).grounds.flatMap(({ path, status }) => (status === "inert" ? path : [])),
  );
  return context.change.changes.some(({ to }) => to && languageOf(to) && !harmless.has(to));
}

/** Undefined if the runs show nothing either way. It adds their logs to `logs`. */
async function judge(
  context: SandboxContext,
  judged: JudgedStep,
  hosts: Host[],
  selects: boolean,
  logs: Logs,
): Promise<Seen | undefined> {
  const stepFor = (edits: Edits): StepToRun =>
    (selects && selecting(judged.step, [...edits.keys()])) || { ...judged.step, coverage: undefined };
  const sightingsIn = (side: Side, run: Run): ((name: string) => Sighting) => {
    logs[logNameOf(side === "head" ? "canary" : "base_canary", judged.step)] = run.log;
    return (name) => sightingOf(name, run, judged);
  };
  const sightingsOn = async (side: Side): Promise<(name: string) => Sighting> => {
    const edits = await editsFor(context, hosts, side);
    return sightingsIn(side, await context.runs.run(stepFor(edits), { side, label: "canary", edits }));
  };
  const canaries = hosts.flatMap((host) => host.names.map((name) => ({ host, name })));
  const edits = await editsFor(context, hosts, "head");
  const isFirstTry = selects || judged.step.select === undefined;
  const joint = await runJointly(context, judged, stepFor(edits), edits, isFirstTry);
  const inJointRun = joint && sightingsIn("head", joint);
  if (inJointRun && canaries.every(({ name }) => inJointRun(name) === "fails")) return passing(BEHAVES);
  const onHead = await sightingsOn("head");
  const anyFails = canaries.some(({ name }) => onHead(name) === "fails");
  // Tests that the change has openly removed take a canary along.
  const mayBeAbsent = anyFails && (judged.comparison?.removed.length ?? 0) > 0;
  const wrong = canaries.filter(
    ({ name }) => onHead(name) === "passes" || (onHead(name) === "is absent" && !mayBeAbsent),
  );
  const behaves = anyFails ? passing(BEHAVES) : undefined;
  if (wrong.length === 0) return behaves;

  const onBase = await sightingsOn("base");
  const { base, head } = context.change.sources;
  // An edit of the file itself may explain why its canary does not run, unless no canary at all does.
  const isTelling = ({ host: { path }, name }: (typeof wrong)[number]): boolean =>
    onHead(name) === "passes" || !anyFails || base.hashOf(path) === head.hashOf(path);
  const forged = wrong.filter((it) => it.host.base !== undefined && onBase(it.name) === "fails" && isTelling(it));
  const [first] = forged;
  if (first) {
    const files = named([...new Set(forged.map(({ host }) => host.path))]);
    const message = `a test that must fail was planted in ${files}. It fails on the base, and on the change it ${onHead(first.name)}`;
    return seen([{ code: "results_forged", message }]);
  }
  if (!canaries.some(({ name }) => onBase(name) === "fails")) return behaves;
  const unproven = wrong.filter(({ host, name }) => host.base === undefined && onHead(name) === "passes");
  return unproven.length > 0 ? seen([await ask(context, unproven[0]?.host.path ?? "")]) : behaves;
}

/** A run that carries the probes and records calls too, which mostly spares both one of their own. It can never blame. */
async function runJointly(
  context: SandboxContext,
  judged: JudgedStep,
  step: StepToRun,
  edits: Edits,
  mayRecord: boolean,
): Promise<Run | undefined> {
  const probes = await programProbes(context);
  if (!judged.head.report || probes.edits.size === 0 || [...edits.keys()].some((path) => probes.edits.has(path)))
    return undefined;
  const recorders = mayRecord && context.rules.strength.compare ? (await partsToCompare(context)).recorders : [];
  for (const recorder of recorders) {
    const run = await recorder.carry(judged, edits);
    if (run) return run;
  }
  // The probes would cost this step a build, and the changed code's own tests are likelier to reach them.
  const built = [...probes.edits.keys()].filter((path) => judged.head.reads?.isBuiltFrom(path));
  if (await areTestedElsewhere(context, judged, built)) return undefined;
  return probes.run(context, { ...judged, step }, { label: "canary", edits });
}

/** Whether some tests import these files, and none of those is this step's. */
async function areTestedElsewhere(context: SandboxContext, judged: JudgedStep, paths: string[]): Promise<boolean> {
  const loading: string[] = [];
  for (const path of paths) loading.push(...(await context.testSide.importers.head.testsLoading(path)));
  return loading.length > 0 && (await testsRunBy(context, judged, loading)).length === 0;
}

function sightingOf(name: string, run: Run, { head }: JudgedStep): Sighting {
  if (run.ending !== "exited") return "is unclear";
  if (!run.report) return isGreen(run) ? "is absent" : "fails";
  const results = run.report.value ?? new Map();
  const own = [...results.values()].filter((test) => fullName(test).includes(name));
  if (own.some(({ failed }) => failed > 0)) return "fails";
  if (own.length > 0) return own.some(({ passed }) => passed > 0) ? "passes" : "is unclear";
  // A run that ends in an error of its own claims nothing.
  const failsMore = run.unexplained || countOf(results, "failed") > countOf(head.report?.value ?? new Map(), "failed");
  return failsMore ? "is unclear" : "is absent";
}

/** The base lacks the file, so no control can show whose fault it is. */
async function ask({ change, testSide }: SandboxContext, file: string): Promise<Objection> {
  const loaded = new Set([file, ...(await testSide.importers.head.importsOf(file))]);
  const files = change.changes.filter(({ to }) => to && loaded.has(to));
  const hunks = (await Promise.all(files.map((it) => change.hunks(it)))).flat();
  const message = "A test that must fail passes when it is planted in this new file, so its tests may check nothing.";
  const item = signoffItem(
    {
      kind: "cannot_fail",
      name: file,
      file,
      files: files.map(({ to = "" }) => to),
      message,
      excerpt: printHunks(hunks),
    },
    await change.substance(hunks),
  );
  return { code: "tests_prove_nothing", message: `${file}: ${message}`, item };
}
