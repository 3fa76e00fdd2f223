import { counted, named } from "@veto/core";
import { type CheckDefinition, objecting, passing } from "./check.ts";

export const patch: CheckDefinition<"diff"> = {
  name: "patch",
  needs: "diff",
  docs: {
    when: "always",
    reasons: [
      "patch_expectation_unmet",
      "patch_empty",
      "patch_malformed",
      "patch_unsupported",
      "patch_too_large",
      "patch_does_not_apply",
    ],
  },
  async run({ rules, files }) {
    const { must_add, must_remove } = rules.patch;
    const diff = must_add.length + must_remove.length > 0 ? await files.diff() : undefined;
    const notAdded = must_add.filter((text) => !diff?.includes("added", text));
    const notRemoved = must_remove.filter((text) => !diff?.includes("removed", text));
    if (notAdded.length + notRemoved.length === 0) return passing(`changes ${counted(files.count, "file", "files")}`);
    const unmet = [
      notAdded.length > 0 && `no added line contains ${named(notAdded)}`,
      notRemoved.length > 0 && `no removed line contains ${named(notRemoved)}`,
    ];
    return objecting("patch_expectation_unmet", unmet.filter(Boolean).join("; "));
  },
};
