import { posix } from "node:path";
import { type Rules, stepsOf } from "@veto/core";
import { matcherOf } from "@veto/globs";
import { languageOf, type TestDiff } from "@veto/syntax";
import type { Side } from "@veto/workspace";
import type { Change, ChangedPath } from "../repository/change.ts";
import { diffTests } from "./diff.ts";
import { Importers, stemOf } from "./importers.ts";
import { hasTestLikeName, hasTestName, isCode, isManifest, mayHoldTests } from "./names.ts";
import { internalRenames, type Renames } from "./renames.ts";

export interface Split {
  /** The changes to tests, helpers, fixtures and snapshots. */
  tests: ChangedPath[];
  /** The changes to code in a language that Veto parses. */
  code: ChangedPath[];
  /** What that code has renamed, and the base's tests may follow. */
  renames(): Promise<Renames>;
}

/** Of the files that might name a fixture, so many are parsed. */
const MAX_NAMERS = 200;
const IN_PROGRAM = /(^|\/)(src|lib|source|app|pkg|internal|cmd|bin)\/|(^|\/)(index|main|__init__)\.\w+$/;
const HELPER_NAME = /assert|expect|golden|matcher|test/i;
/** Tests name these, but they are no fixtures. */
const PROSE = /(^|\/)(README|CHANGELOG)[^/]*$/i;

/** Tells the files that check a program from the program itself. It reads nothing until it is asked. */
export class TestSide {
  readonly importers: Record<Side, Importers>;
  readonly #isListed: (path: string) => boolean;
  readonly #known = new Map<string, boolean>();
  #split: Promise<Split> | undefined;
  #diff: Promise<TestDiff> | undefined;

  constructor(
    private readonly change: Change,
    private readonly rules: Rules,
  ) {
    const isIn = (path: string): boolean => stepsOf(this.rules).some(({ files }) => matcherOf(files)(path));
    this.#isListed = (path) => hasTestName(path) || isIn(path);
    const { base, head } = change.sources;
    this.importers = { base: new Importers(base, this.looksLikeTest), head: new Importers(head, this.looksLikeTest) };
  }

  /** By the name alone. */
  readonly looksLikeTest = (path: string): boolean => this.#isListed(path) || hasTestLikeName(path);

  /** A file that the base has is placed by the base, so that a change cannot move it across the line. */
  split(): Promise<Split> {
    this.#split ??= (async () => {
      const { changes, sources } = this.change;
      await sources.base.read(changes.flatMap(({ from }) => (from && languageOf(from) ? from : [])));
      await sources.head.read(changes.flatMap(({ to }) => (to && languageOf(to) ? to : [])));
      let renames: Promise<Renames> | undefined;
      const split: Split = {
        tests: [],
        code: [],
        renames: () => (renames ??= internalRenames(this.change, split, this.importers)),
      };
      for (const change of changes) {
        const path = change.from ?? change.to ?? "";
        if (await this.#holds(change.from ? "base" : "head", path)) split.tests.push(change);
        else if (languageOf(change.to ?? path)) split.code.push(change);
      }
      return split;
    })();
    return this.#split;
  }

  /** What became of the base's tests and assertions, by their syntax trees. */
  diff(): Promise<TestDiff> {
    this.#diff ??= this.split().then(async (split) => diffTests(this.change.sources, split, await split.renames()));
    return this.#diff;
  }

  async #holds(side: Side, path: string): Promise<boolean> {
    if (this.#isListed(path)) return true;
    const key = `${side} ${path}`;
    if (!this.#known.has(key)) {
      // Files that import each other rest on this first answer.
      this.#known.set(key, hasTestLikeName(path));
      const isSource = isCode(path) || this.change.sources[side].isExecutable(path);
      this.#known.set(key, await (isSource ? this.#isHelper(side, path) : this.#isFixture(side, path)));
    }
    return this.#known.get(key) === true;
  }

  async #isHelper(side: Side, path: string): Promise<boolean> {
    const isNamedSo = hasTestLikeName(path);
    const outline = await this.change.sources[side].outline(path);
    if (!outline || (isNamedSo && outline.tests.length > 0)) return isNamedSo;
    // A program asserts too, and may hold its own tests.
    const mayHelp = !mayHoldTests(path) && (!IN_PROGRAM.test(path) || HELPER_NAME.test(stemOf(path)));
    if (!isNamedSo && !(mayHelp && (outline.asserts || outline.importsRunner))) return false;
    const importers = await this.importers[side].of(path);
    for (const importer of importers) if (!(await this.#holds(side, importer))) return false;
    if (isNamedSo || outline.tests.length > 0) return true;
    const isItsTest = (importer: string): boolean =>
      stemOf(importer)
        .split(/[._-]|(?=Tests?$)/)
        .includes(stemOf(path));
    const isOnlyImport = async (importer: string): Promise<boolean> =>
      (await this.importers[side].importsOf(importer)).filter((other) => !this.looksLikeTest(other)).length === 1;
    // The file that a test is named after is what it tests, and so is the only one that it imports.
    for (const importer of importers) if (isItsTest(importer) || (await isOnlyImport(importer))) return false;
    return importers.length > 0;
  }

  async #isFixture(side: Side, path: string): Promise<boolean> {
    if (hasTestLikeName(path)) return true;
    if (isManifest(path) || PROSE.test(path)) return false;
    const sources = this.change.sources[side];
    const [name, folder] = [posix.basename(path), posix.basename(posix.dirname(path))];
    const words = IN_PROGRAM.test(path) ? [name] : [name, stemOf(path), folder].filter((word) => word.length > 2);
    const namers: string[] = [];
    const candidates = (await sources.mentioning(words)).filter(languageOf).slice(0, MAX_NAMERS);
    for (const candidate of await sources.read(candidates)) {
      const { strings = [], imports = [] } = (await sources.outline(candidate.path)) ?? {};
      const names = (text: string): boolean => {
        const last = posix.basename(text);
        return last === name || (words.includes(last) && (last === folder || text.includes("/")));
      };
      if ([...strings, ...imports].some(names)) namers.push(candidate.path);
    }
    for (const namer of namers) if (!(await this.#holds(side, namer))) return false;
    return namers.length > 0;
  }
}
