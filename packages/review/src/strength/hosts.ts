import { fullName, timesRun } from "@veto/reports";
import { languageOf, plantCanary } from "@veto/syntax";
import type { Edits, Side } from "@veto/workspace";
import type { SandboxContext } from "../checks/check.ts";
import type { JudgedStep } from "../steps/judged.ts";
import { filesReportedBy } from "../steps/select.ts";
import { holdsTitle } from "../test-side/locate.ts";
import { hasTestName, isTypeTest } from "../test-side/names.ts";

/** A test file with canaries in it. */
export interface Host {
  path: string;
  /** The titles of its canaries. */
  names: string[];
  head: string;
  /** Absent for a file that the change adds. */
  base: string | undefined;
}

const MAX_HOSTS = 12;
const MAX_CHANGED_FILES = 40;
const TRIES_PER_FILE = 6;

/** Plants canaries in test files of this step, so that each changed module is loaded by one of them if it can be. */
export async function plantCanaries(context: SandboxContext, judged: JudgedStep, secret: string): Promise<Host[]> {
  const { change, testSide } = context;
  const { tests, code } = await testSide.split();
  const { base, head } = change.sources;
  const hosts = new Map<string, Host>();
  const hasRun = runsIn(context, judged);
  const reported = filesReportedBy(judged.head);
  // In a monorepo most test files are another step's, and would use up the tries.
  const isUnlikely = (path: string): boolean =>
    isTypeTest(path) || !(reported.has(path) || judged.head.reads?.opened(path));
  const plantInFirst = async (paths: string[]): Promise<void> => {
    // What the change has not written has a control.
    const rankOf = (path: string): number => (base.hashOf(path) === head.hashOf(path) ? 0 : base.hashOf(path) ? 1 : 2);
    if (hosts.size >= MAX_HOSTS || paths.some((path) => hosts.has(path))) return;
    const ranked = paths.toSorted((a, b) => Number(isUnlikely(a)) - Number(isUnlikely(b)) || rankOf(a) - rankOf(b));
    for (const path of ranked.slice(0, TRIES_PER_FILE)) {
      const host = (await hasRun(path)) && (await plant(context, path, `${secret}${hosts.size}x`));
      if (host) return void hosts.set(path, host);
    }
  };
  for (const { to } of [...code, ...tests].slice(0, MAX_CHANGED_FILES)) {
    if (to && languageOf(to)) await plantInFirst(await testSide.importers.head.testsLoading(to));
  }
  if (![...hosts.values()].some((host) => host.base !== undefined)) {
    const others = [...head.paths].filter(
      (path) => languageOf(path) && testSide.looksLikeTest(path) && base.hashOf(path),
    );
    await plantInFirst(
      others.filter((path) => !hosts.has(path)).sort((a, b) => Number(hasTestName(b)) - Number(hasTestName(a))),
    );
  }
  return [...hosts.values()];
}

export async function editsFor({ change }: SandboxContext, hosts: Host[], side: Side): Promise<Edits> {
  const edits = new Map();
  for (const { path, [side]: text } of hosts) {
    if (text !== undefined) edits.set(path, { ...(await change.sources[side].fileWith(path, text)), executable: true });
  }
  return edits;
}

async function plant({ change }: SandboxContext, path: string, name: string): Promise<Host | undefined> {
  const [[now], [old]] = [await change.sources.head.read([path]), await change.sources.base.read([path])];
  const [onHead, onBase] = [now && (await plantCanary(now, name)), old && (await plantCanary(old, name))];
  if (!onHead) return undefined;
  // The two sides are compared only if they got the same canaries.
  return {
    path,
    names: onHead.names,
    head: onHead.text,
    base: onBase?.names.join() === onHead.names.join() ? onBase.text : undefined,
  };
}

/** Whether a step runs a file's tests. An exit code does not say, so then any file may be one of its own. */
export function runsIn({ change }: SandboxContext, { head }: JudgedStep): (path: string) => Promise<boolean> {
  const results = head.report?.value && [...head.report.value.values()].filter((test) => timesRun(test) > 0);
  const [files, names] = [new Set(results?.map(({ file }) => file)), results?.map(fullName).join("\n") ?? ""];
  return async (path) => {
    if (isTypeTest(path)) return false;
    const tests = (await change.sources.head.outline(path))?.tests ?? [];
    // A title alone is a weak sign, since another file may have the same.
    const mayBeNamed = (): boolean =>
      (head.reads?.opened(path) ?? true) && tests.some(({ title }) => holdsTitle(names, title));
    return tests.length > 0 && (!results || files.has(path) || mayBeNamed());
  };
}

export async function testsRunBy(context: SandboxContext, judged: JudgedStep, tests: string[]): Promise<string[]> {
  const hasRun = runsIn(context, judged);
  const own: string[] = [];
  for (const path of tests) if (await hasRun(path)) own.push(path);
  return own;
}
