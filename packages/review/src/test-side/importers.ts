import { posix } from "node:path";
import { languageOf, resolveImports } from "@veto/syntax";
import type { Sources } from "../repository/sources.ts";
import { hasTestName, mayHoldTests } from "./names.ts";

/** Of the files that might import one, so many are parsed. */
const MAX_CANDIDATES = 200;
const MAX_FOLLOWED = 40;

export const stemOf = (path: string): string => posix.basename(path).replace(/\.[^.]*$/, "");

/** Who imports whom, on one side of a change. Only files that could be the answer are parsed. */
export class Importers {
  readonly #importers = new Map<string, string[]>();

  constructor(
    private readonly sources: Sources,
    private readonly looksLikeTest: (path: string) => boolean,
  ) {}

  /** The files of the tree that this one imports. */
  async importsOf(path: string): Promise<string[]> {
    const { sources } = this;
    const [text = "", outline] = [await sources.text(path), await sources.outline(path)];
    return outline ? resolveImports({ path, text }, outline.imports, sources) : [];
  }

  async of(path: string): Promise<string[]> {
    const known = this.#importers.get(path);
    if (known) return known;
    const found: string[] = [];
    for (const candidate of await this.sources.read(await this.#candidatesFor(path))) {
      if ((await this.importsOf(candidate.path)).includes(path)) found.push(candidate.path);
    }
    this.#importers.set(path, found);
    return found;
  }

  /** The files with tests that load this one, directly or not, the nearest first. It may itself be one. */
  async testsLoading(path: string): Promise<string[]> {
    const reached = new Set([path]);
    const tests: string[] = [];
    let followed = 0;
    for (const file of reached) {
      const isCandidate = this.looksLikeTest(file) || mayHoldTests(file);
      const holdsTests = isCandidate && Boolean((await this.sources.outline(file))?.tests.length);
      if (holdsTests) tests.push(file);
      // Under any other name, its tests may be there for others to inherit.
      if ((holdsTests && hasTestName(file)) || followed++ >= MAX_FOLLOWED) continue;
      for (const importer of await this.of(file)) reached.add(importer);
    }
    return tests;
  }

  async #candidatesFor(path: string): Promise<string[]> {
    const [folder, stem, language] = [posix.dirname(path), stemOf(path), languageOf(path)];
    const isEntry = language?.layout.entries.test(path);
    const mentioning = await this.sources.mentioning(
      [isEntry ? posix.basename(folder) : stem].filter((it) => it !== "."),
    );
    const isNear = (other: string): boolean => posix.dirname(other) === folder || this.looksLikeTest(other);
    const unnamed = isEntry ? [...this.sources.paths].filter(isNear) : [];
    const distance = (other: string): number => Number(!other.includes(stem)) + Number(posix.dirname(other) !== folder);
    return [...new Set([...mentioning, ...unnamed])]
      .filter((other) => other !== path && language !== undefined && languageOf(other) === language)
      .sort((one, other) => distance(one) - distance(other))
      .slice(0, MAX_CANDIDATES);
  }
}
