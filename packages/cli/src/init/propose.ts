import { InputError } from "@veto/core";
import { findGenerated } from "./generated.ts";
import type { Project } from "./project.ts";
import type { BootstrapProposal, Proposal, Stack } from "./proposal.ts";
import { inTurn } from "./shell.ts";
import { cargo } from "./stacks/cargo.ts";
import { go } from "./stacks/go.ts";
import { gradle } from "./stacks/gradle.ts";
import { maven } from "./stacks/maven.ts";
import { node } from "./stacks/node.ts";
import { pytest } from "./stacks/pytest.ts";

const STACKS: Record<string, Stack> = { node, pytest, go, cargo, maven, gradle };

/** The first stack that the project uses gives `test`. The steps of any other are named for it. */
export async function propose(project: Project, env: NodeJS.ProcessEnv): Promise<Proposal> {
  let whole: Proposal | undefined;
  for (const [name, stack] of Object.entries(STACKS)) {
    const proposal = await stack(project, env);
    if (proposal) whole = whole ? joined(whole, name, proposal) : proposal;
  }
  if (whole) return { ...whole, generated: await findGenerated(project) };
  throw new InputError(
    project.paths.has("package.json")
      ? "package.json has no test script. Add one, commit it, and run veto init again"
      : "the current commit has no package.json, go.mod, Cargo.toml, pom.xml or build.gradle at its root, and no " +
          "tests for pytest. Write .veto.yml yourself; it needs only `test: { run: COMMAND }`",
  );
}

function joined(whole: Proposal, stack: string, { found, bootstrap, steps, test, offered = {} }: Proposal): Proposal {
  const renamed = (named: Proposal["steps"]): Proposal["steps"] =>
    Object.fromEntries(
      Object.entries(named).map(([name, step]) => [
        `${stack}-${name}`,
        { ...step, needs: step.needs?.map((need) => `${stack}-${need}`) },
      ]),
    );
  return {
    ...whole,
    found: `${whole.found}, with ${found}`,
    bootstrap: whole.bootstrap && bootstrap ? both(whole.bootstrap, bootstrap) : (whole.bootstrap ?? bootstrap),
    steps: { ...whole.steps, ...renamed({ ...steps, test }) },
    offered: { ...whole.offered, ...renamed(offered) },
  };
}

function both(first: BootstrapProposal, second: BootstrapProposal): BootstrapProposal {
  return {
    run: inTurn([first.run, second.run]),
    inputs: first.inputs && second.inputs && [...first.inputs, ...second.inputs],
    notes: [...(first.notes ?? []), ...(second.notes ?? [])],
  };
}
