import { named } from "@veto/core";
import { type CheckDefinition, objecting, passing } from "./check.ts";

export const integrates: CheckDefinition<"repository"> = {
  name: "integrates",
  needs: "repository",
  demandedBy: (_, task) => "integrates" in task && Boolean(task.integrates?.length),
  docs: { when: "the task has `integrates`", reasons: ["integration_missing"] },
  async run({ change }) {
    const absent = await change.unintegrated();
    if (absent.length === 0) return passing("every named commit is an ancestor");
    return objecting("integration_missing", `the change does not contain ${named(absent)}`);
  },
};
