import {
  accountLine,
  EXIT_CODES,
  flakeSideOf,
  type Manifest,
  messageBesideWitness,
  placeOf,
  type Reason,
  type SignoffItem,
  TEST_STEP,
  type Witness,
} from "@veto/core";
import picocolors from "picocolors";
import {
  adviceFor,
  durationOf,
  factsOf,
  gapsOf,
  headlineOf,
  logsCommand,
  reasonsOf,
  signoffCommand,
  subjectOf,
  testGroupsOf,
  WHOSE,
  type Where,
  witnessLines,
} from "./account.ts";
import { excerptLines, hanging, oneLine } from "./lines.ts";

type Colors = ReturnType<typeof picocolors.createColors>;

/** A manifest for a person: what happened, whose fault it is, and what to do next. */
export function manifestAsText(manifest: Manifest, { color, where }: { color: boolean; where?: Where }): string[] {
  const colors = picocolors.createColors(color);
  const { id, outcome, warnings, signoff, account, behaviour } = manifest;
  const [reasons, logs] = [reasonsOf(manifest), logsCommand(manifest, where)];
  const testGroups = testGroupsOf(manifest);
  const listedExcerpts = new Set(testGroups.flatMap(({ first }) => first.map(({ excerpt }) => excerpt)));
  const withoutRepeat = (reason: Reason): Reason =>
    listedExcerpts.has(reason.excerpt) ? { ...reason, excerpt: undefined } : reason;
  const label = (name: string): string => `  ${name.padEnd(10)}`;
  return [
    `${badge(manifest, colors)}  ${oneLine(subjectOf(manifest))}  ${colors.dim(`(${durationOf(manifest)})`)}`,
    ...(account ? [`  ${colors.bold(accountLine(account))}`] : []),
    ...(outcome === "rejected" ? [] : [`  ${headlineOf(manifest).meaning}`]),
    ...reasons.flatMap((reason, index) => reasonLines(withoutRepeat(reason), reasons[index + 1], colors)),
    ...group("To sign off", signoff?.needed, (item) => [
      ...itemLines(item),
      hanging("      ", messageBesideWitness(item)),
      ...(item.witness ? witnessed(item.witness) : []),
      ...quoted(item.excerpt, 6),
      hanging("      → ", signoffCommand(manifest, item, where)),
    ]),
    ...group("Signed off", signoff?.given, (item) => [
      ...itemLines(item),
      hanging(`      by ${oneLine(item.by)} on ${item.at.slice(0, 10)}: `, item.why, 8),
    ]),
    ...group("Changes of behaviour that tests pin", behaviour?.intended, (witness) => [
      `    ${oneLine(witness.file)}`,
      ...witnessed(witness),
    ]),
    ...warnings.map(({ code, message }) => hanging(`  ${colors.yellow(`warning ${oneLine(code)}`)}  `, message, 4)),
    ...testGroups.flatMap(testLines),
    ...gapsOf(manifest).flatMap(({ title, items }) => group(title, items, (item) => [`    ${oneLine(item, 500)}`])),
    ...factsOf(manifest).map((fact) => hanging(label(fact.label), fact.text)),
    hanging(label("Id"), id),
    ...(logs ? [hanging(label("Full log"), logs)] : []),
  ];
}

function badge(manifest: Manifest, { bold, green, red, yellow }: Colors): string {
  const [exit, { label }] = [EXIT_CODES[manifest.outcome], headlineOf(manifest)];
  if (exit === 0) return bold(green(`✓ ${label}`));
  return bold(exit === 1 ? red(`✗ ${label}`) : yellow(`? ${label}`));
}

function group<Item>(title: string, items: Item[] | undefined, linesOf: (item: Item) => string[]): string[] {
  return items?.length ? [`  ${title} (${items.length})`, ...items.flatMap(linesOf)] : [];
}

/** The bar keeps a line of the change's from passing for one of Veto's. */
function quoted(excerpt: string | undefined, indent: number): string[] {
  return excerptLines(excerpt).map((line) => `${" ".repeat(indent)}│ ${line}`.trimEnd());
}

function witnessed(witness: Witness): string[] {
  return witnessLines(witness).map(([label, text]) => `      ${label.padEnd(6)}${oneLine(text, 500)}`);
}

function itemLines(item: SignoffItem): string[] {
  return [`    ${[item.name, item.kind, placeOf(item)].map((text) => oneLine(text)).join("  ")}`.trimEnd()];
}

function reasonLines(reason: Reason, next: Reason | undefined, { bold, dim }: Colors): string[] {
  const advice = next?.code === reason.code ? undefined : adviceFor(reason);
  const step = reason.step && reason.step !== TEST_STEP ? `, in the step ${oneLine(reason.step)}` : "";
  return [
    hanging(`  ${bold(oneLine(reason.code))} ${dim(`(${WHOSE[reason.owner]}${step})`)}  `, reason.message, 4),
    ...quoted(reason.excerpt, 4),
    ...(advice ? [`    → ${advice}`] : []),
  ];
}

function testLines({ title, step, count, first }: ReturnType<typeof testGroupsOf>[number]): string[] {
  return [
    `  ${title}${step ? ` in ${oneLine(step)}` : ""} (${count})`,
    ...first.flatMap((test) => {
      const parts = [placeOf(test) || test.suite, flakeSideOf(test), test.message];
      const detail = parts.flatMap((text) => (text ? [oneLine(text)] : [])).join(": ");
      return [`    ${oneLine(test.name)}  ${detail}`.trimEnd(), ...quoted(test.excerpt, 6)];
    }),
    ...(count > first.length
      ? [`    and ${count - first.length} more, in the artifact ${oneLine(step ?? "test")}_results`]
      : []),
  ];
}
