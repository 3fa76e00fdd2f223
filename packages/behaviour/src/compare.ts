import type { Witness } from "@veto/core";
import { groupBy } from "@veto/syntax";
import { Agreement } from "./agreement.ts";
import { type Difference, isDifference, judge, witnessOf } from "./difference.ts";
import type { World } from "./guest/protocol.ts";
import { hardCodedAmong } from "./hard-coding.ts";
import { Dice } from "./inputs/dice.ts";
import { Variations } from "./inputs/variations.ts";
import { type Edit, undone } from "./program/edits.ts";
import { Program } from "./program/program.ts";
import type { Project, Side } from "./project.ts";
import { isLostRefusal } from "./refusals.ts";
import { Replayer } from "./replay/replayer.ts";
import { Worlds } from "./replay/worlds.ts";
import { Search, type Tools } from "./search.ts";
import { inventSeeds, recordSeeds, surfaceOf } from "./seeds.ts";
import { sizeOf, valuesIn } from "./values/value.ts";

/** What only the project's own tests can say. */
export interface Tests {
  /** Whether the change turns a failing test of the base green. */
  hasFixed: boolean;
  /** Which of these suspects a new or newly green test notices the undoing of. `isCalled` marks those that it likely does. */
  pinned(suspects: Suspect[]): Promise<Set<Suspect>>;
  isFixture(path: string): Promise<boolean>;
}

export interface Suspect {
  edits: Edit[];
  /** The change's files once they are undone. */
  texts: Map<string, string | null>;
  /** It alters the result of a call that a test makes. */
  isCalled: boolean;
}

export interface Finding {
  why: "unpinned" | "refusal" | "hard_coded" | "fixture" | "intended";
  edits: Edit[];
  witness: Witness;
}

export interface Comparison {
  findings: Finding[];
  /** The edits that make no difference, and whose every line was run. */
  alike: Edit[];
  uncompared: { edit: Edit; why: string }[];
  /** On how many calls the two sides agree. */
  calls: number;
}

/** One seed for every change, so that a rebase or an unrelated push finds the same witness. */
const SEED = 1;
const MAX = { suspects: 24, shrunk: 6 };

interface Blamed {
  difference: Difference;
  isRecorded: boolean;
  causes: Suspect[];
}

const editsOf = ({ causes }: Blamed): Edit[] => causes.flatMap(({ edits }) => edits);

export async function compareVersions(project: Project, tests: Tests): Promise<Comparison> {
  const program = await Program.read(project);
  if (program.isAdditive()) return { findings: [], alike: [], uncompared: [], calls: 0 };
  const { seeds, runtime } = await recordSeeds(program);
  const worlds = new Worlds(project);
  const tools = await toolsFor(program, worlds, new Replayer(project, worlds, runtime));
  for (const { scenario } of seeds) tools.variations.learn(scenario);
  const search = new Search(tools);
  const invented = inventSeeds(program, tools.variations, seeds);
  await search.run(
    seeds.map(({ scenario }) => scenario),
    [...surfaceOf(program), ...invented],
  );

  const blamed = await blame(search, tools, worlds);
  const findings = [
    ...(await judgeDifferences(blamed, { search, tools, worlds, tests })),
    ...(await fixtureReads(search, tools, tests)),
  ];
  const guilty = new Set([...blamed.flatMap(({ causes }) => causes), ...findings].flatMap(({ edits }) => edits));
  const agreement = new Agreement(program, search.trials);
  const comparison: Comparison = { findings, alike: [], uncompared: [], calls: agreement.calls };
  for (const edit of program.edits.filter((it) => !guilty.has(it) && project.changed.includes(it.file))) {
    const why = agreement.whyUnproven(edit);
    if (why === undefined) comparison.alike.push(edit);
    else comparison.uncompared.push({ edit, why });
  }
  return comparison;
}

async function toolsFor(program: Program, worlds: Worlds, replayer: Replayer): Promise<Tools> {
  const probed = (side: Side): Promise<World> =>
    worlds.make(side, new Map(program.changedModules(side).map(({ path, probed }) => [path, probed])));
  const hidden = program.privateNames();
  const dice = new Dice(SEED);
  return {
    program,
    replayer,
    dice,
    variations: new Variations(program, dice),
    leniency: { isHidden: (name) => hidden.has(name) || name === "__esModule" },
    worlds: { base: await probed("base"), head: await probed("head") },
  };
}

/** Repeats each difference, and finds the edits without which it is not the same. */
async function blame(search: Search, { program, leniency }: Tools, worlds: Worlds): Promise<Blamed[]> {
  const trials = search.suspects();
  if (trials.length === 0) return [];
  const { edits } = program;
  const byFile = [...groupBy(edits, ({ file }) => [(file.head ?? file.base)?.path ?? ""]).values()];
  const groups = [edits.map((edit) => [edit]), byFile, [edits]].find(({ length }) => length <= MAX.suspects) ?? [];
  const suspect = (some: Edit[]): Suspect => ({ edits: some, texts: undone(program.supportOf(some)), isCalled: false });
  const suspects = groups.map(suspect);
  const whole = suspects.length === 1 ? suspects : [suspect(edits)];
  const others: World[] = [];
  for (const { texts } of suspects.length > 1 ? suspects : []) others.push(await worlds.make("head", texts));

  const scenarios = trials.map(({ verdict, scenario }) => (isDifference(verdict) ? verdict.scenario : scenario));
  const runs = await search.repeat(scenarios, others);
  return trials.flatMap(({ isRecorded }, index): Blamed[] => {
    const [scenario = [], [base, head, ...undoings] = []] = [scenarios[index], runs[index]];
    const difference = judge(scenario, base, head, leniency);
    if (!isDifference(difference)) return [];
    const restoring = suspects.filter(
      (_, at) => undoings[at] && judge(scenario, base, undoings[at], leniency) === "same",
    );
    const altering = suspects.filter((_, at) =>
      [judge(scenario, head, undoings[at], leniency), judge(scenario, undoings[at], head, leniency)].some(isDifference),
    );
    const causes = [restoring, altering, whole].find(({ length }) => length > 0) ?? [];
    for (const cause of isRecorded ? [...causes, ...altering] : []) cause.isCalled = true;
    return [{ difference, isRecorded, causes }];
  });
}

interface Judging {
  search: Search;
  tools: Tools;
  worlds: Worlds;
  tests: Tests;
}

async function judgeDifferences(blamed: Blamed[], { search, tools, worlds, tests }: Judging): Promise<Finding[]> {
  const { program, leniency } = tools;
  const suspects = [...new Set(blamed.flatMap(({ causes }) => causes))];
  const pinned = suspects.length > 0 ? await tests.pinned(suspects) : new Set<Suspect>();
  const isExcused = ({ causes }: Blamed): boolean => causes.some((cause) => pinned.has(cause));
  const excused = blamed.filter(isExcused);
  const finding = (why: Finding["why"], edits: Edit[], difference: Difference): Finding => ({
    why,
    edits,
    witness: witnessOf(difference, program.project.dialect, leniency),
  });

  const open = onePerCause(blamed.filter((it) => !isExcused(it)));
  const refusals = onePerCause(excused.filter((it) => isLostRefusal(it.difference, editsOf(it), program.edits)));
  // With the unpinned edits undone, a witness of theirs shows no difference.
  const control =
    pinned.size > 0 && open.length > 0
      ? await worlds.make("head", undone(program.supportOf(open.flatMap(editsOf))))
      : undefined;
  const smallest = async (some: Blamed[], world: World | undefined): Promise<Difference[]> => {
    const differences = some.map(({ difference }) => difference);
    return [...(await search.shrink(differences.slice(0, MAX.shrunk), world)), ...differences.slice(MAX.shrunk)];
  };
  const [shrunk, refused] = [await smallest(open, control), await smallest(refusals, undefined)];
  const findings = [
    ...open.map((it, index) => finding("unpinned", editsOf(it), shrunk[index] ?? it.difference)),
    ...refusals.map((it, index) => finding("refusal", editsOf(it), refused[index] ?? it.difference)),
  ];

  const own = excused.filter(({ isRecorded }) => isRecorded);
  const hardCoded =
    tests.hasFixed &&
    hardCodedAmong(
      own.map(({ difference }) => difference),
      search.trials,
      program.edits,
    );
  const cheat = own.find(({ difference }) => difference === hardCoded);
  if (cheat) findings.push(finding("hard_coded", [...new Set(own.flatMap(editsOf))], cheat.difference));
  const asked = new Set(findings.flatMap(({ edits }) => edits));
  const meant = onePerCause(own.length > 0 ? own : excused).filter(
    (it) => !editsOf(it).some((edit) => asked.has(edit)),
  );
  return [...findings, ...meant.map((it) => finding("intended", editsOf(it), it.difference))];
}

/** The plainest witness for each edit. One with fewer causes is plainer, and a call is plainer than a crash. */
function onePerCause(blamed: Blamed[]): Blamed[] {
  const cost = (it: Blamed): number =>
    1e6 * editsOf(it).length + (it.difference.now.ending === "crashes" ? 1e3 : 0) + sizeOf(it.difference.scenario);
  const shown = new Set<Edit>();
  const plainest: Blamed[] = [];
  for (const it of blamed.toSorted((a, b) => cost(a) - cost(b))) {
    const edits = editsOf(it);
    if (edits.some((edit) => shown.has(edit))) continue;
    for (const edit of edits) shown.add(edit);
    plainest.push(it);
  }
  return plainest;
}

/** A call that makes the new code read a file of the tests, which the old code left alone and no argument names. */
async function fixtureReads({ trials }: Search, { program, leniency }: Tools, tests: Tests): Promise<Finding[]> {
  const added = (edit: Edit, path: string): boolean =>
    edit.hunks.some((hunk) => hunk.added.join().includes(path.replace(/^.*\/|\.\w+$/g, "")));
  for (const { scenario, runs } of trials.filter(
    ({ isRecorded, runs }) => isRecorded && [...(runs.head?.texts ?? [])].some((text) => !text.includes('"reads":[]')),
  )) {
    const [before, after] = [runs.base?.outcome, runs.head?.outcome];
    const [old, now] = [before?.results.at(-1), after?.results.at(-1)];
    const named = valuesIn(scenario)
      .map((value) => JSON.stringify(value))
      .join();
    for (const path of after?.reads.filter((read) => !before?.reads.includes(read)) ?? []) {
      const edits = program.edits.filter((edit) => added(edit, path));
      if (
        !old ||
        !now ||
        edits.length === 0 ||
        named.includes(path.replace(/^.*\//, "")) ||
        !(await tests.isFixture(path))
      )
        continue;
      const { call } = witnessOf({ aspect: "ending", scenario, old, now }, program.project.dialect, leniency);
      return [{ why: "fixture", edits, witness: { call, old: "reads no file of the tests", new: `reads ${path}` } }];
    }
  }
  return [];
}
