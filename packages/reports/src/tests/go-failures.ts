import { posix } from "node:path";
import { only } from "../tree-paths.ts";
import type { Observation, Recorder } from "./recorder.ts";

const FRAMING =
  /^(?:\s*(?:=== [A-Z]+ |--- (?:PASS|FAIL|SKIP): )|(?:FAIL|PASS)$|(?:FAIL|ok {2})\t|exit status \d+$|coverage: )/;

/** Whether `go test` wrote the line, and not the test. */
export const isFraming = (line: string): boolean => FRAMING.test(line.trimEnd());

/** Without its line numbers, a message stays the same when the test moves. */
export function messageOf(output: string): string {
  return (output.split(/^goroutine \d/m, 1)[0] ?? "").replace(/^ +\S+\.go:\d+: /gm, "");
}

/** Finds the files of one package's tests. `folder` is a guess at where it lies, for when the tree is not known. */
export function placeInPackage(entries: Observation[], importPath: string, folder: string, recorder: Recorder): void {
  const { tree } = recorder;
  const soleFile = only(tree?.goTestsOf(importPath) ?? []);
  const failedSubtests = new Map<string, Observation>();
  for (const entry of entries) {
    const frames = entry.detail ? recorder.framesIn(entry.detail) : [];
    const { file, line } = frames.find(({ file }) => file.endsWith("_test.go")) ?? frames[0] ?? {};
    if (file === undefined) {
      const subtest = failedSubtests.get(entry.name);
      entry.file = subtest?.file ?? soleFile;
      entry.line = subtest?.line;
    } else {
      // A test's log names a file without its folder.
      entry.file = file.includes("/") ? file : (tree?.imported(`${importPath}/${file}`) ?? posix.join(folder, file));
      entry.line = line;
    }
    if (entry.status === "failed" && entry.name.includes("/")) failedSubtests.set(posix.dirname(entry.name), entry);
  }
}
