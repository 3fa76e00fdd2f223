import { shellQuoted } from "@veto/core";
import { z } from "zod";
import { ENDINGS, FOLDER, type Outcome, type Plan, type Result, type Scenario, type World } from "../guest/protocol.ts";
import type { Project } from "../project.ts";
import { blurred } from "../values/equal.ts";
import { valueSchema } from "../values/value.ts";
import { nodeGuest, pythonGuest } from "./guest.ts";
import { parseLine, type Runtime } from "./recording.ts";
import type { Worlds } from "./worlds.ts";

/** Less than a run's files may hold to be collected. */
const MAX_OUTPUT_BYTES = 30 * 2 ** 20;

const flag = z.boolean().optional();
const callSchema = z.object({
  name: z.string(),
  args: z.array(valueSchema),
  isQuery: flag,
  isPending: flag,
  isGuess: flag,
});
const outcomeSchema: z.ZodType<Outcome> = z.object({
  results: z.array(z.object({ ending: z.enum(ENDINGS), value: valueSchema, calls: z.array(callSchema) })),
  state: z.array(z.array(valueSchema)),
  reads: z.array(z.string()),
  isRandom: z.boolean(),
});

/** The runs of one scenario in one world. Most are the same in every world, and are never parsed. */
export class Runs {
  readonly texts = new Set<string>();
  readonly hits = new Set<number>();
  #outcome: Outcome | undefined;

  /** Whether all the runs did the same. Only the first has to load the program, so what they read does not count. */
  get isSteady(): boolean {
    return new Set(Array.from(this.texts, (text) => text.slice(0, text.lastIndexOf(',"reads":[')))).size <= 1;
  }

  /** What all the runs have in common. Undefined if there was none. */
  get outcome(): Outcome | undefined {
    if (this.#outcome) return this.#outcome;
    const [first, ...others] = [...this.texts].flatMap((text) => parseLine(outcomeSchema, text) ?? []);
    this.#outcome = first && others.reduce(common, first);
    return this.#outcome;
  }
}

function common(one: Outcome, other: Outcome): Outcome {
  const results = one.results.map((result, index): Result => {
    const twin = other.results[index];
    const frame = (it: Result | undefined): string => `${it?.ending} ${it?.calls.map(({ name }) => name)}`;
    if (!twin || frame(result) !== frame(twin)) return { ending: "skipped", value: "it is not repeatable", calls: [] };
    const calls = result.calls.map((call, at) => ({
      ...call,
      args: call.args.map((arg, position) => blurred(arg, twin.calls[at]?.args[position])),
    }));
    return { ending: result.ending, value: blurred(result.value, twin.value), calls };
  });
  const state = one.state.map((values, index) => values.map((value, at) => blurred(value, other.state[index]?.[at])));
  return { ...one, results, state };
}

export type Settings = Partial<Pick<Plan, "times" | "freshWorlds" | "whenFresh" | "traced">>;

/** Runs scenarios in the sandbox, in several worlds at a time. */
export class Replayer {
  constructor(
    private readonly project: Project,
    private readonly worlds: Worlds,
    private readonly runtime: Runtime,
  ) {}

  /** By scenario, and then by world. */
  async run(scenarios: Scenario[], worlds: World[], settings: Settings = {}): Promise<Runs[][]> {
    const runs = scenarios.map(() => worlds.map(() => new Runs()));
    if (scenarios.length === 0) return runs;
    const { names, searchPath } = this.runtime;
    const bytesPerWorld = Math.floor(MAX_OUTPUT_BYTES / worlds.length);
    const usual = {
      times: 1,
      whenFresh: {},
      freshWorlds: 0,
      patienceMs: 400,
      traced: [],
      bytesPerWorld,
    };
    const plan: Plan = { ...usual, ...settings, worlds, modules: this.worlds.shared, scenarios, names, searchPath };
    const { command, files } = await this.#program();
    files.set(`${FOLDER}/plan.json`, JSON.stringify(plan));
    for (const line of (await this.project.run(command, files)).join("\n").split("\n")) {
      const [world, scenario, hits, outcome] = line.split("\t");
      const own = runs[Number(scenario)]?.[Number(world)];
      if (!own || !outcome?.endsWith("}")) continue;
      own.texts.add(outcome);
      for (const hit of hits ? hits.split(",") : []) own.hits.add(Number(hit));
    }
    return runs;
  }

  async #program(): Promise<{ command: string; files: Map<string, string> }> {
    if (this.project.dialect === "python") {
      const { interpreter } = this.runtime;
      const python = interpreter ? shellQuoted(interpreter) : '"$(command -v .venv/bin/python || echo python3)"';
      return { command: `PYTHONHASHSEED=0 ${python} -B ${FOLDER}/veto_replay.py`, files: pythonGuest() };
    }
    const script = `(() => {${await nodeGuest("replay")}})().replay(process.cwd(), process.argv.length > 2);`;
    const node = `node ${FOLDER}/replay.cjs`;
    return { command: `${node} || ${node} careful`, files: new Map([[`${FOLDER}/replay.cjs`, script]]) };
  }
}
