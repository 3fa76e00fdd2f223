// What Veto and its code in the sandbox tell each other. The Python in `python/` speaks the same JSON.

/** In the tree. It holds Veto's code, the plan and all that is written in answer. */
export const FOLDER = ".veto-compare";

export const KINDS = [
  ...["undefined", "float", "bigint", "decimal", "date", "regexp", "bytes", "url", "params", "error", "pickle", "lock"],
  ...["list", "tuple", "set", "object", "dict"],
  ...["made", "export", "code", "instance", "stub", "function", "promise", "failure"],
  ...["unknown", "any"],
] as const;
export type Kind = (typeof KINDS)[number];

/**
 * | Kind | Stands for |
 * |---|---|
 * | `object`, `dict` | a plain object, and a Map or a dict, by `keys` and `items` |
 * | `made` | the result of the step whose number is `text` |
 * | `export` | what the file `text` exports under the names in `keys` |
 * | `code` | a Python function that cannot be imported, with its closure in `items` |
 * | `instance` | an object of the class `text`, by its fields |
 * | `stub` | a collaborator, whose members are data or functions |
 * | `function` | a stand-in that gives one of the answers in `items`; `keys` has the arguments that each belongs to |
 * | `promise`, `failure` | an answer that comes later, and one that is thrown |
 * | `unknown` | what cannot be written down |
 * | `any` | what differs from one run to the next |
 */
export interface Tagged {
  kind: Kind;
  text?: string | undefined;
  keys?: Value[] | undefined;
  items?: Value[] | undefined;
}
export type Value = null | boolean | number | string | Tagged;

export interface Step {
  /** `get` reads a value, and `list` the names of its members. */
  how: "call" | "new" | "get" | "list";
  /** An `export` or a `made`. */
  target: Tagged;
  member?: string | undefined;
  args: Value[];
  /** The keywords of the last arguments. */
  names?: string[] | undefined;
}

/** Calls that are made one after another, from a state of their own. */
export type Scenario = Step[];

/** One version of the program. */
export interface World {
  /** Written into the tree before it is loaded. Null removes a file. */
  files: Record<string, string | null>;
  /** JavaScript as CommonJS, with the file behind each specifier that names one of the tree. */
  modules: Record<string, { code: string; links: Record<string, string> }>;
  /** Where this version has the files that scenarios name. */
  moves: Record<string, string>;
}

export interface Plan {
  worlds: World[];
  /** The modules that all worlds share. */
  modules: World["modules"];
  scenarios: Scenario[];
  /** How often each scenario runs in each world, with other random numbers each time. */
  times: number;
  /** In so many of the first worlds, the program is loaded anew for each run. */
  freshWorlds: number;
  /** A step that takes longer hangs. */
  patienceMs: number;
  /** What holds instead in the fresh worlds. */
  whenFresh: Partial<Pick<Plan, "times" | "patienceMs">>;
  /** Each world may write so much. A run whose line does not fit is left out, so that the others can still be read. */
  bytesPerWorld: number;
  /** Python: the files whose lines are traced, the name of each file's module, and the search path. */
  traced: string[];
  names: Record<string, string>;
  searchPath: string[];
}

/** A traced line is reported as its number plus so much for each earlier file. */
export const LINES_PER_FILE = 100_000;

/** These count as calls: a warning in Python, and a write to a prototype that all objects share. */
export const WARNS = "warnings.warn";
export const SETS_PROTOTYPE = "sets";

export interface Call {
  name: string;
  args: Value[];
  /** It only asks for a value, so it does not matter how often it is made. */
  isQuery?: boolean | undefined;
  /** The caller finished without waiting for it. */
  isPending?: boolean | undefined;
  /** No test showed what it answers. */
  isGuess?: boolean | undefined;
}

export const ENDINGS = ["returns", "throws", "crashes", "hangs", "acts", "absent", "skipped"] as const;

export interface Result {
  /**
   * `crashes` is an error that the language raised, such as for a missing field. `acts` means that it was stopped as it
   * reached for a file, a program or the network. `skipped` says nothing about the code.
   */
  ending: (typeof ENDINGS)[number];
  value: Value;
  calls: Call[];
}

export interface Outcome {
  results: Result[];
  /** For each step, what has become of its result and of each argument by the end. Null where nothing has. */
  state: Value[][];
  /** The files of the tree that were read. */
  reads: string[];
  isRandom: boolean;
}

/** A line of a recording. A `made` counts the calls of that recording, and a `function` is named by a number. */
export type Recorded =
  | { call: number; step: Step; isInner: boolean }
  | { answer: string; key: string; value: Value }
  | { module: string; name: string; interpreter: string; searchPath: string[] };
