import { lineRanges, type Manifest } from "@veto/core";
import type { ComponentChildren } from "preact";
import { Tick } from "../signoff.tsx";
import { Survival } from "../strength.tsx";
import { Failure } from "../tests.tsx";
import type { Place } from "./place-link.tsx";

/** The weightiest first. A line with several marks has the colour of the first. */
export const MARKS = {
  failing: { label: "Failing test", tone: "rejected" },
  needed: { label: "Needs sign-off", tone: "inconclusive" },
  mutant: { label: "Surviving mutant", tone: "reviewer" },
  uncovered: { label: "Not covered", tone: "repository" },
  given: { label: "Signed off", tone: "approved" },
};

/** Lines are those of the new side. A mark covers `line` to `lastLine`, and its note stands below them. */
export interface Mark extends Place {
  kind: keyof typeof MARKS;
  lastLine?: number;
  text: ComponentChildren;
  detail?: ComponentChildren;
}

/** By file. */
export function marksOf({
  outcome,
  tests,
  step_tests = {},
  signoff,
  strength,
  coverage = {},
}: Manifest): Map<string, Mark[]> {
  const failing = [tests, ...Object.values(step_tests)].flatMap((summary) => summary?.newly_failing.first ?? []);
  const needed = outcome === "inconclusive" ? (signoff?.needed ?? []) : [];
  const uncovered = Object.values(coverage).flatMap((measure) => measure.uncovered ?? []);
  const markAt = (
    { file, line }: Place,
    kind: Mark["kind"],
    text: ComponentChildren,
    detail?: ComponentChildren,
  ): Mark => ({ kind, file, line, text, detail });
  const marks = [
    ...failing.map((test) => markAt(test, "failing", test.name, <Failure {...test} />)),
    ...needed.map((item) => markAt(item, "needed", `${item.name}: ${item.message}`, <Tick item={item} />)),
    ...(strength?.survivors ?? []).map((survivor) => markAt(survivor, "mutant", <Survival {...survivor} />)),
    ...uncovered.flatMap(({ file, lines }) =>
      lineRanges(lines)
        .split(", ")
        .map((range) => {
          const [line, lastLine] = range.split("-").map(Number);
          return {
            ...markAt({ file, line }, "uncovered", `No test runs ${lastLine ? "lines" : "line"} ${range}.`),
            lastLine,
          };
        }),
    ),
    ...(signoff?.given ?? []).map((item) => markAt(item, "given", `${item.by}: ${item.why}`)),
  ];
  const byFile = new Map<string, Mark[]>();
  for (const mark of marks) {
    if (mark.file && !byFile.get(mark.file)?.push(mark)) byFile.set(mark.file, [mark]);
  }
  return byFile;
}
