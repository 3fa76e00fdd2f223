import { z } from "zod";
import { InvalidReport, REPORT_LIMITS } from "../limits.ts";
import { eachLine } from "../lines.ts";
import { checkedPath, commonFolder } from "../tree-paths.ts";
import { isFraming, messageOf, placeInPackage } from "./go-failures.ts";
import { withoutGoReruns } from "./go-reruns.ts";
import type { Observation, Recorder } from "./recorder.ts";
import type { Status } from "./results.ts";
import { BUILD_FAILED, CRASHED } from "./stand-ins.ts";

const text = z.string().default("");
const eventSchema = z.object({
  Action: z.string(),
  Package: text,
  Test: text,
  Output: text,
  ImportPath: text,
  FailedBuild: text,
});
type Event = z.output<typeof eventSchema>;

const STATUSES = new Map<string, Status>([
  ["pass", "passed"],
  ["fail", "failed"],
  ["skip", "skipped"],
]);
const NOT_BUILT = /^FAIL\s+(\S+) (\[(?:build|setup) failed\])/;
const OUTPUT_CHARS = 64_000;

/** One run of one package's tests. */
interface Run {
  running: Map<string, { output: string; isPaused: boolean }>;
  ended: Observation[];
  output: string;
  notBuilt?: string | undefined;
}

/** Reads the events of `go test -json`. The suite is the package, and a subtest is named `TestX/row`. */
export async function readGo(output: string, recorder: Recorder): Promise<void> {
  const runs = new Map<string, Run>();
  const builds = new Map<string, string>();
  const packages = new Set<string>();
  /** A package that failed waits, since a later run of it may be a retry. */
  const held = new Map<string, Observation[][]>();
  const record = (path: string, entries: Observation[], module = ""): void => {
    placeInPackage(entries, path, `${path}/`.slice(module.length), recorder);
    const suite = recorder.nest("", path);
    for (const entry of entries) recorder.add({ ...entry, suite });
  };
  const finish = (path: string, entries: Observation[]): void => {
    if (packages.add(checkedPath(path)).size > REPORT_LIMITS.tests) throw new InvalidReport("holds too many packages");
    if (held.has(path)) held.get(path)?.push(entries);
    else if (entries.some(({ status }) => status === "failed")) held.set(path, [entries]);
    else record(path, entries);
  };
  await eachLine(output, (line) => {
    const event = eventIn(line);
    if (!event) {
      // Before Go 1.24, a failed build is a plain line.
      const [, path, name] = NOT_BUILT.exec(line) ?? [];
      if (path && name) finish(path, [failed(name, "", "setup")]);
    } else if (event.Action.startsWith("build-")) {
      builds.set(event.ImportPath, appended(builds.get(event.ImportPath) ?? "", event.Output.replace(/^#.*\n/, "")));
    } else {
      const run: Run = runs.get(event.Package) ?? { running: new Map(), ended: [], output: "" };
      runs.set(event.Package, run);
      if (event.Test !== "") return follow(run, event);
      run.output = appended(run.output, event.Output);
      run.notBuilt ??= NOT_BUILT.exec(event.Output)?.[2] ?? (event.FailedBuild ? BUILD_FAILED : undefined);
      if (!STATUSES.has(event.Action)) return;
      finish(event.Package, entriesOf(run, event.Action === "fail", builds.get(event.FailedBuild)));
      runs.delete(event.Package);
    }
  });
  const [unfinished] = runs.keys();
  if (unfinished !== undefined) throw new InvalidReport(`is cut off: ${unfinished.slice(0, 200)} has no result`);
  if (packages.size === 0) throw new InvalidReport("holds no events of `go test -json`");
  const module = commonFolder([...packages].map((path) => `${path}/`));
  for (const [path, attempts] of held) {
    record(path, withoutGoReruns(attempts.flat()), module);
    held.delete(path);
  }
}

function eventIn(line: string): Event | undefined {
  const start = line.search(/\{\s*"(?:Time|Action|ImportPath|Package|Test|Elapsed|Output|FailedBuild)"\s*:/);
  if (start === -1) return undefined;
  try {
    return eventSchema.safeParse(JSON.parse(line.slice(start))).data;
  } catch {
    throw new InvalidReport("is cut off, or holds an event that is not JSON");
  }
}

function follow({ running, ended }: Run, { Action, Test, Output }: Event): void {
  if (Action === "run") running.set(Test, { output: "", isPaused: false });
  const test = running.get(Test);
  const status = STATUSES.get(Action);
  if (status) {
    const last = ended.at(-1);
    const output = test?.output || (last?.name.startsWith(`${Test}/`) ? "A subtest failed." : "");
    ended.push(status === "failed" ? failed(Test, output) : { suite: "", name: Test, status });
    running.delete(Test);
  } else if (test) {
    test.output = appended(test.output, Output);
    if (Action === "pause" || Action === "cont") test.isPaused = Action === "pause";
  }
}

/** A panic, a timeout or an exit ends the package: the test at hand may get no event, and the rest never start. */
function entriesOf({ running, ended, output, notBuilt }: Run, hasFailed: boolean, build = ""): Observation[] {
  if (notBuilt && hasFailed) return [...ended, failed(notBuilt, build || output, "setup")];
  const cutShort = [...running]
    // A benchmark never gets a result.
    .filter(([name, { isPaused }]) => !isPaused && (hasFailed || !name.startsWith("Benchmark")))
    .map(([name, test]) => failed(name, test.output + output || "The test did not finish."));
  const entries = [...ended, ...cutShort];
  const crash = cutShort[0] ?? ended.find(({ detail }) => /^panic: /m.test(detail ?? ""));
  if (crash) return [...entries, failed(CRASHED, `The package's tests stopped at ${crash.name}.`, "setup")];
  if (!hasFailed || ended.some(({ status }) => status === "failed")) return entries;
  return [...entries, failed("TestMain", output, ended.length > 0 && !/^panic: /m.test(output) ? "teardown" : "setup")];
}

function failed(name: string, detail: string, standIn?: Observation["standIn"]): Observation {
  return { suite: "", name, status: "failed", detail, standIn, message: messageOf(detail) };
}

function appended(output: string, more: string): string {
  return output.length > OUTPUT_CHARS || isFraming(more) ? output : output + more;
}
