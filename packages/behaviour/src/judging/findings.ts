import type { Witness } from "@veto/core";
import { witnessOf } from "../difference.ts";
import type { World } from "../guest/protocol.ts";
import type { Edit } from "../program/edits.ts";
import type { Tests } from "../project.ts";
import type { Search } from "../search/search.ts";
import type { Tools } from "../search/trial.ts";
import { Witnesses } from "../search/witnesses.ts";
import { sizeOf } from "../values/value.ts";
import { Blame, type Blamed } from "./blame.ts";
import { fixtureRead } from "./fixtures.ts";
import { hardCodedAmong } from "./hard-coding.ts";
import { isLostRefusal } from "./refusals.ts";

export interface Finding {
  why: "unpinned" | "refusal" | "hard_coded" | "fixture" | "intended";
  edits: Edit[];
  witness: Witness;
}

const MAX_SHRUNK = 6;

/** What the differences of a search come to. `differing` has every edit that causes one. */
export async function findingsOf(
  search: Search,
  tools: Tools,
  tests: Tests,
): Promise<{ findings: Finding[]; differing: Set<Edit> }> {
  const { program, leniency } = tools;
  const witnesses = new Witnesses(tools, search);
  const blame = new Blame(tools, search, witnesses, tests);
  const blamed = await blame.run();
  const findings: Finding[] = [];
  const note = (why: Finding["why"], { edits, difference }: Blamed): void => {
    findings.push({ why, edits, witness: witnessOf(difference, program.project.dialect, leniency) });
  };
  const noteSmallest = async (why: Finding["why"], some: Blamed[], control?: World): Promise<void> => {
    const smallest = await witnesses.shrink(
      some.slice(0, MAX_SHRUNK).map(({ difference }) => difference),
      control,
    );
    for (const [index, it] of some.entries()) note(why, { ...it, difference: smallest[index] ?? it.difference });
  };

  const pinned = blamed.filter(({ isPinned }) => isPinned);
  const open = onePerEdit(blamed.filter(({ isPinned }) => !isPinned));
  // As it shrinks, a witness must not turn into one of a pinned edit.
  const control =
    pinned.length > 0 && open.length > 0 ? await blame.without(open.flatMap(({ edits }) => edits)) : undefined;
  await noteSmallest("unpinned", open, control);
  await noteSmallest(
    "refusal",
    onePerEdit(pinned.filter((it) => isLostRefusal(it.difference, it.edits, program.edits))),
  );

  const own = pinned.filter(({ isRecorded }) => isRecorded);
  const cheat = tests.hasFixed ? hardCodedAmong(own, search.trials, program.edits) : undefined;
  if (cheat) note("hard_coded", cheat);
  const read = fixtureRead(search.trials, program, tests);
  if (read) findings.push({ why: "fixture", ...read });

  const asked = new Set(findings.flatMap(({ edits }) => edits));
  for (const it of onePerEdit(own.length > 0 ? own : pinned)) {
    if (!it.edits.some((edit) => asked.has(edit))) note("intended", it);
  }
  return { findings, differing: new Set([...asked, ...blamed.flatMap(({ edits }) => edits)]) };
}

/** The plainest witness for each edit. One with fewer causes is plainer, and a result is plainer than a crash. */
function onePerEdit(blamed: Blamed[]): Blamed[] {
  const crashes = ({ difference }: Blamed): number => Number(difference.now.ending === "crashes");
  const plainestFirst = blamed.toSorted(
    (a, b) =>
      a.edits.length - b.edits.length ||
      crashes(a) - crashes(b) ||
      sizeOf(a.difference.scenario) - sizeOf(b.difference.scenario),
  );
  const chosen: Blamed[] = [];
  for (const it of plainestFirst) {
    if (!chosen.some(({ edits }) => edits.some((edit) => it.edits.includes(edit)))) chosen.push(it);
  }
  return chosen;
}
