import { InputError } from "@veto/core";
import { managerOf, proposeInstall } from "./node-install.ts";
import { hasTestScript, proposeNodeTest } from "./node-test.ts";
import { readPackageJson } from "./package-json.ts";
import type { Project } from "./project.ts";
import type { Proposal } from "./proposal.ts";
import { hasPytests, proposePytest } from "./pytest.ts";

export async function propose(project: Project, env: NodeJS.ProcessEnv): Promise<Proposal> {
  const manifest = project.paths.has("package.json") ? await readPackageJson(project, "package.json") : undefined;
  if (hasPytests(project) && !(manifest && hasTestScript(manifest))) return proposePytest(project);
  if (!manifest) {
    throw new InputError(
      "the current commit has neither a package.json at its root nor tests for pytest. " +
        "Write .veto.yml yourself; it needs only `test: { run: COMMAND }`",
    );
  }
  const { runner, test } = proposeNodeTest(manifest);
  return {
    found: `${managerOf(project, manifest)} and ${runner}`,
    bootstrap: await proposeInstall(project, manifest, env),
    test,
  };
}
