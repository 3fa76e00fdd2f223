import type { Witness } from "@veto/core";
import {
  type Call,
  type Outcome,
  type Result,
  type Scenario,
  type Step,
  type Tagged,
  type Value,
  WARNS,
} from "./guest/protocol.ts";
import type { Runs } from "./replay/replayer.ts";
import { areAlike, differingMembers, type Leniency } from "./values/equal.ts";
import { Printer, shortened } from "./values/print.ts";
import { type Dialect, field, isTagged, kindOf } from "./values/value.ts";

type Detail =
  | { aspect: "ending" | "value" }
  | { aspect: "members"; lost: Value[] }
  | { aspect: "calls"; calls: [Call | undefined, Call | undefined] }
  | { aspect: "state"; step: number; position: number; values: [Value, Value] };

/** `scenario` ends with the step that differs. */
export type Difference = Detail & { scenario: Scenario; old: Result; now: Result };

/** `unclear` is no difference, and no evidence that there is none. */
export type Verdict = Difference | "same" | "unclear";

const INJECTED = /^(\S+|the callback) failed$/;
const SAYS_NOTHING = /"ending":"(skipped|absent|hangs|crashes)"|"value":\{"kind":"unknown"/;

export const isDifference = (verdict: Verdict | undefined): verdict is Difference => typeof verdict === "object";

export function judge(scenario: Scenario, old: Runs | undefined, now: Runs | undefined, leniency: Leniency): Verdict {
  const [text, other] = new Set([...(old?.texts ?? []), ...(now?.texts ?? [])]);
  if (!old?.texts.size || !now?.texts.size || text === undefined) return "unclear";
  if (other === undefined) return SAYS_NOTHING.test(text) ? "unclear" : "same";
  return old.outcome && now.outcome ? judgeOutcomes(scenario, old.outcome, now.outcome, leniency) : "unclear";
}

function judgeOutcomes(scenario: Scenario, before: Outcome, after: Outcome, leniency: Leniency): Verdict {
  let isClear = true;
  for (const [index, old] of before.results.entries()) {
    const [step, now] = [scenario[index], after.results[index]];
    const detail = step && now ? judgeStep(step, old, now, leniency) : "unclear";
    if (detail === "unclear" || !now) return "unclear";
    if (detail !== "same") return { ...detail, scenario: scenario.slice(0, index + 1), old, now };
    isClear &&= !/^(any|unknown)$/.test(kindOf(old.value));
  }
  const [old, now] = [before.results.at(-1), after.results.at(-1)];
  if (!old || !now || now.ending === "crashes") return "unclear";
  const detail = old.ending === "acts" ? undefined : differingState(before, after, leniency);
  if (detail) return { ...detail, scenario: scenario.slice(0, before.results.length), old, now };
  return isClear ? "same" : "unclear";
}

function judgeStep(step: Step, old: Result, now: Result, usual: Leniency): Detail | "same" | "unclear" {
  const leniency = { ...usual, mayGrow: step.how === "get" };
  // What the old code could not do, nobody relied on.
  if (/^(crashes|hangs|absent|skipped)$/.test(old.ending) || now.ending === "skipped") return "unclear";
  if (restsOnStandIns(old, now)) return "unclear";
  const ending = now.ending === "crashes" ? "throws" : now.ending;
  if (old.ending !== ending) return { aspect: "ending" };
  if (step.how === "list") {
    const names = ({ value }: Result): Value[] => (isTagged(value) ? (value.items ?? []) : []);
    const lost = names(old).filter((name) => !names(now).includes(name) && !leniency.isHidden(String(name)));
    return lost.length > 0 ? { aspect: "members", lost } : "same";
  }
  // One way of writing a file or starting a program is as good as another.
  if (ending === "acts" && isTagged(old.value) && isTagged(now.value) && old.value.text !== now.value.text)
    return "unclear";
  if (!areAlike(old.value, now.value, leniency) && !(ending === "throws" && areBothTexts(old, now))) {
    return { aspect: "value" };
  }
  const calls = differingCalls(old.calls, now.calls, leniency);
  return calls ? { aspect: "calls", calls } : "same";
}

const areBothTexts = (...results: Result[]): boolean => results.every(({ value }) => typeof value === "string");

/** Whether the two could differ only because a stand-in is not the real thing. */
function restsOnStandIns(old: Result, now: Result): boolean {
  const only = (one: Result, other: Result): Call[] =>
    one.calls.filter(({ name }) => !other.calls.some((call) => call.name === name));
  const [lost, gained] = [only(old, now), only(now, old)];
  const isInjected = ({ value }: Result): boolean => isTagged(value) && INJECTED.test(String(value.items?.[0]));
  if ([old, now].some(isInjected) && [...lost, ...gained].some(({ isQuery }) => isQuery)) return true;
  return lost.some(({ isGuess }) => isGuess) && gained.length > 0;
}

/** Commands count in their order. A query may be spared or added, but not be put otherwise. */
function differingCalls(
  old: Call[],
  now: Call[],
  leniency: Leniency,
): [Call | undefined, Call | undefined] | undefined {
  const isSame = (one: Call, other: Call | undefined): boolean =>
    one.name === other?.name &&
    one.isPending === other.isPending &&
    one.args.length === other.args.length &&
    one.args.every((arg, index) => areAlike(arg, other.args[index], leniency));
  const lacking = (some: Call[], others: Call[]): Call[] => some.filter((one) => !others.some((it) => isSame(one, it)));
  const isWarning = ({ name }: Call): boolean => name === WARNS;
  const isCommand = (call: Call): boolean => !call.isQuery && !isWarning(call);

  const [before, after] = [old.filter(isCommand), now.filter(isCommand)];
  const at = before.findIndex((call, index) => !isSame(call, after[index]));
  if (at >= 0)
    return [before[at], before.length > after.length && lacking(after, before).length === 0 ? undefined : after[at]];
  if (after.length > before.length) return [undefined, after[before.length]];
  const [lost, gained] = [lacking(old, now), lacking(now, old)];
  const altered = lost.find(({ name }) => gained.some((call) => call.name === name));
  if (altered) return [altered, gained.find(({ name }) => name === altered.name)];
  return lost.some(isWarning) ? [lost.find(isWarning), undefined] : undefined;
}

function differingState(before: Outcome, after: Outcome, leniency: Leniency): Detail | undefined {
  for (const [step, values] of before.state.entries()) {
    for (const [position, old] of values.entries()) {
      const now = after.state[step]?.[position] ?? null;
      // An object that one side left as it was may differ only in what it hides.
      const isOpaque = [old, now].includes(null) && [old, now].some((value) => kindOf(value) === "instance");
      if (!isOpaque && !areAlike(old, now, leniency)) return { aspect: "state", step, position, values: [old, now] };
    }
  }
  return undefined;
}

/** What a smaller witness has to show as well. */
export const signatureOf = ({ aspect, old, now }: Difference): string =>
  `${aspect} ${old.ending} ${now.ending} ${kindOf(old.value)} ${kindOf(now.value)}`;

export function witnessOf(difference: Difference, dialect: Dialect, leniency: Leniency): Witness {
  const printer = new Printer(dialect, difference.scenario);
  if (difference.aspect === "members") {
    const owner = difference.scenario[0]?.target;
    const names = difference.lost.map((name) => (owner?.keys?.length ? `${printer.value(owner)}.${name}` : name));
    const place = owner?.keys?.length ? "is a member" : `is exported by ${owner?.text}`;
    return { call: shortened(names.join(", ")), old: place, new: "does not exist" };
  }
  const [old, now] = describeSides(difference, printer, leniency);
  return { call: printer.calls(), old: shortened(old), new: shortened(now) };
}

function describeSides(difference: Difference, printer: Printer, leniency: Leniency): [string, string] {
  const { scenario, old, now } = difference;
  if (difference.aspect === "calls") {
    const [before, after] = difference.calls.map((call) => (call ? printer.call(call) : "does nothing of the kind"));
    return [before ?? "", after ?? ""];
  }
  if (difference.aspect === "state") {
    const { step, position, values } = difference;
    const made: Tagged = { kind: "made", text: String(step) };
    const subject =
      position === 0 ? printer.value(made) : `the argument ${printer.value(scenario[step]?.args[position - 1])}`;
    const leaves = (value: Value): string => `leaves ${subject} as ${value === null ? "it was" : printer.value(value)}`;
    const [before, after] = narrowed(...values, leniency);
    return [leaves(before), leaves(after)];
  }
  const [before, after] = narrowed(old.value, now.value, leniency);
  const step = scenario.at(-1);
  return [printer.result({ ...old, value: before }, step), printer.result({ ...now, value: after }, step)];
}

/** Two large objects, with only the fields in which they differ. */
function narrowed(old: Value, now: Value, leniency: Leniency): [Value, Value] {
  if (!isTagged(old) || !isTagged(now) || old.kind !== now.kind) return [old, now];
  const isLarge = old.kind === "object" && (old.keys?.length ?? 0) > 3;
  if (old.kind !== "instance" && !isLarge) return [old, now];
  const all = [...new Set([...(old.keys ?? []), ...(now.keys ?? [])])];
  const differing = isLarge
    ? all.filter((key) => JSON.stringify(field(old, key)) !== JSON.stringify(field(now, key)))
    : differingMembers(old, now, leniency);
  const cut = (value: Tagged): Tagged => {
    const keys = differing.filter((key) => field(value, key) !== undefined);
    const items = keys.map((key) => field(value, key) ?? null);
    return { kind: "object", text: "part", keys, items };
  };
  return [cut(old), cut(now)];
}
