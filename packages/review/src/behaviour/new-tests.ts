import type { Suspect, Tests } from "@veto/behaviour";
import { identityOf, isBuildFailure, type TestResult } from "@veto/reports";
import { type Edits, isGreen, type Run, type RunRequest } from "@veto/workspace";
import type { SandboxContext } from "../checks/check.ts";
import { failsAnew, finderOf } from "../compare/finder.ts";
import type { JudgedStep } from "../steps/judged.ts";
import { selecting, selectingFilesOf } from "../steps/select.ts";
import { testsRunBy } from "../strength/hosts.ts";
import { Patience } from "../strength/patience.ts";
import { isTypeTest } from "../test-side/names.ts";
import { editsFrom } from "./test-runs.ts";

/** The tests that fail in a run and pass on the change. With `isWhole`, some did not even get to run. */
interface Failures {
  tests: Set<string>;
  isWhole: boolean;
  /** The steps that have those tests, each cut down to their files where the report names them. */
  steps: JudgedStep[];
}

/** So many edits are undone in a run of their own. */
export const MAX_UNDONE = 8;

const isAny = ({ tests, isWhole }: Failures): boolean => isWhole || tests.size > 0;

/** A test of types runs nothing, so it says nothing of behaviour. */
const runsCode = ({ file }: TestResult): boolean => !isTypeTest(file ?? "");

/** The tests that the change adds, edits or turns green. Only they can excuse a difference. */
export class NewTests implements Tests {
  readonly hasFixed: boolean;
  readonly #patience = new Patience();
  #onOldCode: Promise<Failures> | undefined;

  constructor(
    private readonly context: SandboxContext,
    private readonly steps: JudgedStep[],
    private readonly changedTests: string[],
  ) {
    // An exit code does not say whether the base was red. If nothing else notices an undoing, it was.
    this.hasFixed = steps.some(({ comparison }) =>
      comparison ? comparison.fixed.some(runsCode) : changedTests.length === 0,
    );
  }

  isFixture(path: string): boolean {
    const { testSide, change } = this.context;
    return change.sources.head.paths.has(path) && testSide.looksLikeTest(path);
  }

  async pinned(suspects: Suspect[]): Promise<Set<Suspect>> {
    const pinned = new Set<Suspect>();
    if (!this.hasFixed && this.changedTests.length === 0) return pinned;
    this.#onOldCode ??= this.#oldCode().then(async (edits) => this.#failuresWith(edits, await this.#select()));
    const old = await this.#onOldCode;
    if (!isAny(old)) return pinned;
    // A run tells most about an edit that no call of a test is known to meet.
    const ordered = suspects.toSorted((a, b) => Number(a.isCalled) - Number(b.isCalled));
    for (const [index, suspect] of ordered.entries()) {
      const isSpared = index >= MAX_UNDONE || (await this.#isWholeChange(suspect));
      const isPinned = isSpared ? suspect.isCalled || index < MAX_UNDONE : await this.#notices(suspect, old);
      if (isPinned) pinned.add(suspect);
    }
    return pinned;
  }

  /** A test that the old code passes too fails only because the edit was one half of a rewrite. */
  async #notices({ texts }: Suspect, old: Failures): Promise<boolean> {
    const failures = await this.#failuresWith(await editsFrom(this.context, texts), old.steps);
    if (failures.isWhole || old.isWhole) return isAny(failures);
    return [...failures.tests].some((test) => old.tests.has(test));
  }

  async #isWholeChange({ texts }: Suspect): Promise<boolean> {
    const { change, testSide } = this.context;
    for (const { from, to } of (await testSide.split()).code) {
      if (texts.get(to ?? from ?? "") !== ((await change.sources.base.text(from)) ?? null)) return false;
    }
    return true;
  }

  async #oldCode(): Promise<Edits> {
    const { change, testSide } = this.context;
    const { tests } = await testSide.split();
    const others = change.changes.filter((changed) => !tests.includes(changed));
    // A file that only the change has stays, so that the tests which import it still load.
    return change.filesOf(
      "base",
      others.flatMap(({ from }) => from ?? []),
    );
  }

  async #failuresWith(edits: Edits, steps: JudgedStep[]): Promise<Failures> {
    const failures: Failures = { tests: new Set(), isWhole: false, steps: [] };
    for (const judged of steps.filter(({ head }) => head.reads?.wouldNotice(edits) ?? true)) {
      const within = (request: Omit<RunRequest, "side">) => (timeout_s: number) =>
        this.context.runs.run({ ...judged.step, timeout_s, coverage: undefined }, { ...request, side: "head" });
      const run = await this.#patience.run(judged, within({ label: "undo", edits }), within({ label: "rerun" }));
      if (run) addFailures(failures, run, judged);
    }
    return failures.isWhole ? { ...failures, steps } : failures;
  }

  /** Each step that runs a new test, cut down to the files of those if they are all known. */
  async #select(): Promise<JudgedStep[]> {
    const { context } = this;
    const files = new Set<string | undefined>();
    const fixed = this.steps.flatMap(({ comparison }) => comparison?.fixed ?? []).filter(runsCode);
    // A test that others inherit runs in their files, and not in its own.
    for (const path of new Set([...this.changedTests, ...fixed.map(({ file }) => file)])) {
      const loading = path === undefined ? [] : await this.#testsUsing(path);
      for (const file of loading.length > 0 ? loading : [undefined]) files.add(file);
    }
    const known = [...files].filter((file) => file !== undefined);
    const some: JudgedStep[] = [];
    for (const judged of known.length === files.size ? this.steps : []) {
      const own = await testsRunBy(context, judged, known);
      if (own.length > 0) some.push({ ...judged, step: selecting(judged.step, own) ?? judged.step });
    }
    return some.length > 0 ? some : this.steps;
  }

  /** No import leads to a snapshot or a fixture, but the steps' runs may have shown who opens it. */
  async #testsUsing(path: string): Promise<string[]> {
    const loading = await this.context.testSide.importers.head.testsLoading(path);
    const opening = this.steps.map(({ head }) => head.reads?.testsOpening(path));
    return loading.length === 0 && opening.every((files) => files !== undefined) ? opening.flat() : loading;
  }
}

function addFailures(failures: Failures, run: Run, judged: JudgedStep): void {
  const [results, own] = [run.report?.value, judged.head.report?.value];
  if (!results || !own) {
    failures.isWhole ||= !isGreen(run);
    return;
  }
  const find = finderOf(own);
  const failing = [...results.values()].filter((test) => runsCode(test) && failsAnew(test, find(test)));
  for (const test of failing) failures.tests.add(identityOf(find(test) ?? test));
  const narrowed = judged.step.isolated && selectingFilesOf(judged.step, failing);
  if (failing.length > 0) failures.steps.push({ ...judged, step: narrowed || judged.step });
  const isUnknown = failing.some((test) => test.standIn !== undefined || !find(test));
  failures.isWhole ||= isUnknown || (run.unexplained && isBuildFailure(run.log.toString()));
}
