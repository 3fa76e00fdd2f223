import type { Verdict } from "../difference.ts";
import type { Scenario, World } from "../guest/protocol.ts";
import type { Dice } from "../inputs/dice.ts";
import type { Blind } from "../inputs/shapes.ts";
import type { Variations } from "../inputs/variations.ts";
import type { Program } from "../program/program.ts";
import type { Side } from "../project.ts";
import type { Replayer, Runs } from "../replay/replayer.ts";
import type { Worlds } from "../replay/worlds.ts";
import type { Leniency } from "../values/equal.ts";

export interface Attempt {
  scenario: Scenario;
  /** A test made exactly these calls. */
  isRecorded?: boolean;
  /** If it stems from a call that Veto made up: what stands where nothing told the type. */
  blind?: Blind | undefined;
}

export interface Trial extends Attempt {
  verdict: Verdict;
  runs: Record<Side, Runs | undefined>;
}

export interface Tools {
  program: Program;
  replayer: Replayer;
  variations: Variations;
  dice: Dice;
  leniency: Leniency;
  worlds: Worlds;
  /** The two sides, which report the lines that they run. */
  sides: Record<Side, World>;
}

export const calleeOf = (scenario: Scenario): string => JSON.stringify([scenario[0]?.target, scenario.at(-1)?.member]);
