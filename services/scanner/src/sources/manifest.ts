import { type Manifest, type NamedTests, type PolicySections, repoOf } from "@veto/core";
import type { Lead, Observation, Source } from "../observation.ts";
import { redact } from "../text/redact.ts";
import { signatureOf, symptomOf } from "../text/signature.ts";

/** What a review shows that is not the change's own doing: a failing base, flaky tests, a broken environment. */
export function observeManifest(manifest: Manifest): Observation[] {
  const { id, kind, task, subject, tests, reasons, warnings, artifacts, run } = manifest;
  if (kind === "finding") return [];
  // Attempts at one change, and reviews of one commit, are not independent.
  const origin = task.series ?? subject.patch_digest ?? subject.head ?? ("head" in task ? task.head : id);

  const observation = (source: Source, what: string, detail: string | undefined, lead: Lead = {}): Observation => ({
    source,
    signature: signatureOf(redact(what), { keepsNames: source === "test" }),
    repo: source === "test" ? repoOf(task) : undefined,
    count: 1,
    origins: [origin],
    timeMs: Date.parse(run.finished_at),
    evidence: [`review ${id}: ${redact(detail ?? what)}`],
    lead: () => (source === "test" ? { ...lead, base: subject.base, policy: policyFromTask(manifest) } : {}),
  });
  const ofTests = (label: string, named: NamedTests | undefined, log: string | undefined): Observation[] =>
    (named?.first ?? []).map(({ suite, name, message }) =>
      observation("test", `${label}: ${suite ? `${suite} › ` : ""}${name}`, message && `${name}: ${message}`, {
        symptom: symptomOf(redact(message ?? "")) ?? symptomOf(redact(name)),
        test: { name: redact(name), log },
      }),
    );
  const orWholeSuite = (named: Observation[], code: string, what: string): Observation[] => {
    const said = [...reasons, ...warnings].find((given) => given.code === code);
    return named.length > 0 || !said ? named : [observation("test", what, said.message)];
  };

  const failing = ofTests("fails on the base", tests?.failing_on_base, artifacts.base_test_log ?? artifacts.test_log);
  return [
    ...orWholeSuite(failing, "base_broken", "the base is broken"),
    ...orWholeSuite(ofTests("flaky", tests?.flaky, artifacts.test_log), "tests_flaky", "the tests are flaky"),
    ...reasons
      .filter(({ owner }) => owner === "environment")
      .map(({ code, message }) => observation("environment", `${code}: ${message}`, undefined)),
  ];
}

/** Only a token with the `policy` scope can put commands in a task, and the scanner needs that scope to repeat them. */
function policyFromTask({ task, policy }: Manifest): PolicySections | undefined {
  if (!policy || !(task.policy?.test ?? task.policy?.bootstrap ?? task.commands?.test ?? task.commands?.bootstrap)) {
    return undefined;
  }
  const { bootstrap, test, limits } = policy;
  return { bootstrap, test, limits };
}
