import { accountLine, runsTests } from "@veto/core";
import { isManifest } from "@veto/edits";
import { type SandboxContext, type Seen, seen, skipped } from "../checks/check.ts";
import type { JudgedStep } from "../steps/judged.ts";
import { isInDoubt, judgeCode } from "../strength/judge-code.ts";
import { unsteadyTests } from "./chance.ts";
import { questionsOnCredentials } from "./credentials.ts";
import { type Findings, itemsFor, joined, pathOf, type Question } from "./findings.ts";
import { accountForTests, newTestsIn } from "./new-tests.ts";
import { type Asked, askedBy, Covered, vouchedBy } from "./notes.ts";
import { tally, unaccounted } from "./tally.ts";
import { triage } from "./triage.ts";
import { undoEach } from "./undo.ts";

/** Finds a reason for each changed line to pass, and puts those that have none to a person. */
export async function account(context: SandboxContext, steps: JudgedStep[]): Promise<Seen> {
  const { change, rules, earlier } = context;
  if (isInDoubt(context)) return skipped("an earlier check was inconclusive");
  const testSteps = steps.filter(({ step }) => runsTests(step));
  const askedEarlier = earlier.flatMap((check) => askedBy(check, rules));
  const sorted = await triage(context);
  const newTests = await newTestsIn(context);
  const unsteady = await unsteadyTests(context, testSteps, newTests);

  // With no mutants to try, that check has not run, and the probes still have to.
  const hasJudgedCode = earlier.some(({ name, skipped }) => name === "mutants" && !skipped);
  const code = await judgeCode(context, testSteps);
  const inItems = new Covered(askedEarlier);
  const undoings = [...sorted.others.map((file) => ({ file })), ...code.undoings];
  const findings = joined(
    { grounds: vouchedBy(earlier).map((note) => ({ ...note, status: "tested" })) },
    sorted,
    { questions: await credentialsToAsk(context) },
    await undoEach(
      context,
      testSteps,
      undoings.filter(({ file }) => !inItems.hasAll(pathOf(file)) || isManifest(pathOf(file))),
    ),
    { grounds: code.grounds, questions: hasJudgedCode ? [] : code.questions },
    await accountForTests(context, steps, newTests),
  );
  findings.questions.push(...unreadEarlier(context, findings, inItems));
  findings.questions.push(...(await leftOver(context, findings, askedEarlier)));

  const own = await itemsFor(change, findings.questions);
  const { account, blob } = await tally(change, findings.grounds, [...askedEarlier, ...askedBy(own, rules)]);
  return {
    ...seen([...unsteady, ...own.objections], accountLine(account)),
    evidence: { account },
    attachments: { account: Buffer.from(JSON.stringify(blob)) },
  };
}

async function credentialsToAsk(context: SandboxContext): Promise<Question[]> {
  const { waiverOn } = await triage(context);
  return (await questionsOnCredentials(context)).filter(({ file }) => !waiverOn(file)?.isByPolicy);
}

/** What an earlier check could not look at, unless it needs no look or a person reads it anyway. */
function unreadEarlier(
  { change, earlier }: SandboxContext,
  { grounds, questions }: Findings,
  inItems: Covered,
): Question[] {
  const whole = [
    ...grounds.filter(({ status }) => status !== "tested"),
    ...questions.map(({ file, lines }) => ({ path: pathOf(file), lines })),
  ];
  const settled = new Covered(whole);
  const files = new Map(change.changes.map((file) => [pathOf(file), file]));
  return earlier.flatMap(({ unread = [] }) =>
    unread.flatMap(({ path, why, lines }) => {
      const file = files.get(path);
      const message = `Veto could not read this file, since ${why}.`;
      return file && !settled.hasAll(path) && !inItems.hasAll(path) ? { kind: "unchecked", file, lines, message } : [];
    }),
  );
}

/** Whatever no part has spoken for has not passed. */
async function leftOver(
  { change }: SandboxContext,
  { grounds, questions }: Findings,
  askedEarlier: Asked[],
): Promise<Question[]> {
  const asked = questions.map(({ file, lines }) => ({ path: pathOf(file), lines }));
  const left = await unaccounted(change, [...grounds, ...askedEarlier, ...asked]);
  return left.map((place) => ({
    ...place,
    kind: "unchecked",
    message: "Nothing that Veto ran or read speaks for this edit.",
  }));
}
