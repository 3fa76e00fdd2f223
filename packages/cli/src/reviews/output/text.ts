import { EXIT_CODES, type Manifest, type NamedTests, type Outcome, type Reason } from "@veto/core";
import picocolors from "picocolors";
import { adviceFor, durationOf, factsOf, MEANINGS, mainLogOf, subjectOf, testGroupsOf, WHOSE } from "./account.ts";
import { commandLine, hanging, oneLine } from "./lines.ts";

type Colors = ReturnType<typeof picocolors.createColors>;

export interface TextOptions {
  color: boolean;
  /** The command that finds this review's log. Absent when there is only an envelope. */
  logsCommand?: string | undefined;
}

/** A manifest for a person: what happened, whose fault it is, and what to do next. */
export function manifestAsText(manifest: Manifest, { color, logsCommand }: TextOptions): string[] {
  const colors = picocolors.createColors(color);
  const { id, outcome, reasons, warnings } = manifest;
  const label = (name: string): string => `  ${name.padEnd(10)}`;
  return [
    `${badge(outcome, colors)}  ${oneLine(subjectOf(manifest))}  ${colors.dim(`(${durationOf(manifest)})`)}`,
    ...(outcome === "rejected" ? [] : [`  ${MEANINGS[outcome]}`]),
    ...reasons.flatMap((reason, index) => reasonLines(reason, reasons[index + 1], colors)),
    ...warnings.map(({ code, message }) => hanging(`  ${colors.yellow(`warning ${oneLine(code)}`)}  `, message, 4)),
    ...testGroupsOf(manifest).flatMap(testLines),
    ...factsOf(manifest).map((fact) => hanging(label(fact.label), fact.text)),
    hanging(label("Id"), id),
    ...(logsCommand && mainLogOf(manifest) ? [hanging(label("Full log"), commandLine(logsCommand, id))] : []),
  ];
}

function badge(outcome: Outcome, { bold, green, red, yellow }: Colors): string {
  if (EXIT_CODES[outcome] === 0) return bold(green(`✓ ${outcome}`));
  return bold(EXIT_CODES[outcome] === 1 ? red(`✗ ${outcome}`) : yellow(`? ${outcome}`));
}

function reasonLines(reason: Reason, next: Reason | undefined, { bold, dim }: Colors): string[] {
  const advice = next?.code === reason.code ? undefined : adviceFor(reason);
  return [
    hanging(`  ${bold(oneLine(reason.code))} ${dim(`(${WHOSE[reason.owner]})`)}  `, reason.message, 4),
    ...(advice ? [`    → ${advice}`] : []),
  ];
}

function testLines({ title, count, first }: NamedTests & { title: string }): string[] {
  return [
    `  ${title} (${count})`,
    ...first.map(({ name, suite, message }) => {
      const detail = [suite, message].flatMap((text) => (text ? [oneLine(text)] : [])).join(": ");
      return `    ${oneLine(name)}  ${detail}`.trimEnd();
    }),
    ...(count > first.length ? [`    and ${count - first.length} more, in the artifact test_results`] : []),
  ];
}
