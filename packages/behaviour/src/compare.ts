import type { World } from "./guest/protocol.ts";
import { Dice } from "./inputs/dice.ts";
import { Variations } from "./inputs/variations.ts";
import { Agreement } from "./judging/agreement.ts";
import { type Finding, findingsOf } from "./judging/findings.ts";
import type { Edit } from "./program/edits.ts";
import type { Program } from "./program/program.ts";
import type { Side, Tests } from "./project.ts";
import type { Runtime } from "./replay/recording.ts";
import { Replayer } from "./replay/replayer.ts";
import { Worlds } from "./replay/worlds.ts";
import { Search } from "./search/search.ts";
import { inventSeeds, seedsIn, surfaceOf } from "./search/seeds.ts";
import type { Tools } from "./search/trial.ts";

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

/** `recordings` are what the change's tests wrote under the program's wiring. */
export async function compareVersions(program: Program, recordings: string[], tests: Tests): Promise<Comparison> {
  const { project } = program;
  const { seeds, runtime } = seedsIn(program, recordings);
  const tools = await toolsFor(program, runtime);
  for (const { scenario } of seeds) tools.variations.learn(scenario);

  const search = new Search(tools);
  const recorded = seeds.map(({ scenario }) => ({ scenario, isRecorded: true }));
  await search.run([...recorded, ...surfaceOf(program), ...inventSeeds(program, tools.variations, seeds)]);
  const { findings, differing } = await findingsOf(search, tools, tests);

  const agreement = new Agreement(program, search.trials);
  const hasVanished = search.isSteady && search.differing().length > 0 && differing.size === 0;
  const comparison: Comparison = { findings, alike: [], uncompared: [], calls: agreement.calls };
  for (const edit of program.edits.filter((it) => !differing.has(it) && project.changed.includes(it.file))) {
    const why = hasVanished
      ? "a difference showed once, and not again from a fresh start"
      : agreement.whyUnproven(edit);
    if (why === undefined) comparison.alike.push(edit);
    else comparison.uncompared.push({ edit, why });
  }
  return comparison;
}

async function toolsFor(program: Program, runtime: Runtime): Promise<Tools> {
  const worlds = new Worlds(program.project);
  const probed = (side: Side): Promise<World> =>
    worlds.make(side, new Map(program.changedModules(side).map(({ path, probed }) => [path, probed])));
  const hidden = program.privateNames();
  const dice = new Dice(SEED);
  return {
    program,
    worlds,
    dice,
    replayer: new Replayer(program.project, worlds, runtime),
    variations: new Variations(program, dice),
    leniency: { isHidden: (name) => hidden.has(name) || name === "__esModule" },
    sides: { base: await probed("base"), head: await probed("head") },
  };
}
