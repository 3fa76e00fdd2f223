import type { Check, Policy, Task } from "@veto/core";

/** The checks that a task's policy asks for and that did not run. */
export function skippedChecks(task: Task, { policy, checks }: { policy: Policy | null; checks: Check[] }): Check[] {
  const hasRepo = task.kind !== "bundle" && task.repo !== undefined;
  const why = (name: string): string => {
    if (!hasRepo && name !== "patch" && name !== "paths") return "with no repo, the change is only read";
    return task.kind === "patch" && hasRepo && policy && !policy.test && name !== "patch" && name !== "paths"
      ? "the policy has no tests"
      : "an earlier objection ended the review";
  };
  return checksOf(task, policy)
    .filter((name) => !checks.some((check) => check.name === name))
    .map((name) => ({ name, message: why(name), objections: [], skipped: true }));
}

function checksOf(task: Task, policy: Policy | null): string[] {
  const bootstrap = policy?.bootstrap ? ["bootstrap"] : [];
  if (task.kind === "finding") return [...bootstrap, "reproduce"];
  const names = ["patch", "paths"];
  if (task.kind !== "bundle" && task.integrates?.length) names.push("integrates");
  if (policy?.test) names.push("harness");
  names.push(...bootstrap);
  if (policy?.test || task.kind === "commit") names.push("tests");
  if (policy?.coverage) names.push("coverage");
  if (policy?.test?.pin) names.push("pin");
  if (policy?.test?.prove) names.push("prove");
  return names;
}
