import { lineRanges, type Manifest, messageBesideWitness, type SignoffItem } from "@veto/core";
import type { ComponentChildren, VNode } from "preact";
import { askedItems } from "../signoff/asking.tsx";
import { Tick } from "../signoff/draft.tsx";
import { Survival } from "../strength.tsx";
import { Failure } from "../tests.tsx";
import { WitnessFacts } from "../witness.tsx";
import type { Place } from "./place-link.tsx";

/** The weightiest first. A line with several marks has the colour of the first. */
export const MARKS = {
  failing: { label: "Failing test", tone: "rejected" },
  needed: { label: "Needs sign-off", tone: "inconclusive" },
  mutant: { label: "Surviving mutant", tone: "reviewer" },
  uncovered: { label: "Not covered", tone: "repository" },
  intended: { label: "New behaviour", tone: "accent" },
  given: { label: "Signed off", tone: "approved" },
};

/** Lines are those of the new side. A mark covers `line` to `lastLine`, and its note stands below them. */
export interface Mark extends Place {
  kind: keyof typeof MARKS;
  lastLine?: number;
  /** The digest of the sign-off item that it stands for. */
  item?: string;
  text: ComponentChildren;
  detail?: ComponentChildren;
}

/** By file. */
export function marksOf(manifest: Manifest): Map<string, Mark[]> {
  const { tests, step_tests = {}, signoff, strength, behaviour, coverage = {} } = manifest;
  const failing = [tests, ...Object.values(step_tests)].flatMap((summary) => summary?.newly_failing.first ?? []);
  const uncovered = Object.values(coverage).flatMap((measure) => measure.uncovered ?? []);
  const markAt = (
    { file, line }: Place,
    kind: Mark["kind"],
    text: ComponentChildren,
    detail?: ComponentChildren,
  ): Mark => ({ kind, file, line, text, detail });
  const marks = [
    ...failing.map((test) => markAt(test, "failing", test.name, <Failure {...test} />)),
    ...askedItems(manifest).flatMap((item) => itemMarks(item, "needed", `${item.name}: ${messageBesideWitness(item)}`)),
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
    ...(behaviour?.intended ?? []).map((witness) =>
      markAt(witness, "intended", "A test pins this difference.", <WitnessFacts witness={witness} />),
    ),
    ...(signoff?.given ?? []).flatMap((item) => itemMarks(item, "given", `${item.by}: ${item.why}`)),
  ];
  const byFile = new Map<string, Mark[]>();
  for (const mark of marks) {
    if (mark.file && !byFile.get(mark.file)?.push(mark)) byFile.set(mark.file, [mark]);
  }
  return byFile;
}

/** An item that is about several files is marked in each. */
function itemMarks(item: SignoffItem, kind: "needed" | "given", text: string): Mark[] {
  const detail = (
    <>
      {item.witness && <WitnessFacts witness={item.witness} />}
      <Tick item={item} />
    </>
  );
  const files = [...new Set([item.file, ...(item.files ?? [])])];
  return files.map((file) => ({
    kind,
    file,
    line: file === item.file ? item.line : undefined,
    item: item.item,
    text,
    detail,
  }));
}

export function MarkBadge({ kind }: Pick<Mark, "kind">): VNode {
  return (
    <span class="badge" data-tone={MARKS[kind].tone}>
      {MARKS[kind].label}
    </span>
  );
}
