import { posix } from "node:path";
import { type CoveragePolicy, type StepPolicy, shellQuoted } from "@veto/core";
import { type Coverage, type Results, readCoverage, readResults } from "@veto/reports";

type Texts = AsyncIterable<string> | Iterable<string>;

interface SeenTree {
  /** Where commands see it. */
  root: string;
  paths: (() => string[]) | undefined;
}

/** A step's `dir`. The step and its reports name files from there, and the rest of Veto from the tree's root. */
export class StepFolder {
  /** It ends in a slash, unless it is the root. */
  readonly #prefix: string;

  constructor(dir = ".") {
    this.#prefix = posix.normalize(`${dir}/`).replace(/^\.\/$/, "");
  }

  /** The shell's words that go there. */
  get entering(): string {
    return this.#prefix && `cd ${shellQuoted(`./${this.#prefix}`)} || exit; `;
  }

  patternFor(path: string): string {
    return this.#prefix.replace(/[*?[\]{}()!\\]/g, "\\$&") + path;
  }

  async readResults(report: NonNullable<StepPolicy["report"]>, texts: Texts, tree: SeenTree): Promise<Results> {
    const prefix = this.#prefix;
    const paths = tree.paths?.().flatMap((path) => (path.startsWith(prefix) ? path.slice(prefix.length) : []));
    const results = await readResults(report, texts, posix.resolve(tree.root, prefix), paths);
    for (const test of results.values()) if (test.file !== undefined) test.file = prefix + test.file;
    return results;
  }

  async readCoverage(policy: CoveragePolicy, texts: Texts, tree: SeenTree): Promise<Coverage> {
    const coverage = await readCoverage(policy, texts, tree.root);
    const { files, origins } = coverage;
    if (!this.#prefix || !files || !origins) return coverage;
    const known = new Set(tree.paths?.());
    const rooted = (path: string): string => {
      const joined = posix.join(this.#prefix, path);
      return origins.get(path) === "relative" && known.has(joined) ? joined : path;
    };
    return {
      ...coverage,
      files: new Map(Array.from(files, ([path, lines]) => [rooted(path), lines])),
      origins: new Map(Array.from(origins, ([path, origin]) => [rooted(path), origin])),
    };
  }
}
