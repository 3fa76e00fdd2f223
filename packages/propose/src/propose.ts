import { posix } from "node:path";
import { InputError } from "@veto/core";
import { type FindFolders, nodeFolders, outermostWith, pythonFolders } from "./folders.ts";
import { escapeGlob, type Project } from "./project.ts";
import { type BootstrapProposal, MAX_STEPS, type Proposal, type Stack, type StepProposal } from "./proposal.ts";
import { inTurn, quoted } from "./shell.ts";
import { cargo } from "./stacks/cargo.ts";
import { go } from "./stacks/go.ts";
import { gradle } from "./stacks/gradle.ts";
import { maven } from "./stacks/maven.ts";
import { node } from "./stacks/node.ts";
import { pytest } from "./stacks/pytest.ts";
import { labelsFor } from "./step-names.ts";
import { findToolchain } from "./toolchain.ts";

const STACKS: Record<string, [Stack, FindFolders]> = {
  node: [node, nodeFolders],
  pytest: [pytest, pythonFolders],
  go: [go, outermostWith("go.{mod,work}")],
  cargo: [cargo, outermostWith("Cargo.toml")],
  maven: [maven, outermostWith("pom.xml")],
  gradle: [gradle, outermostWith("{build,settings}.gradle{,.kts}")],
};

interface Found {
  stack: string;
  folder: string;
  proposal: Proposal;
}

/** The first project gives `test`. The steps of any other are named for its folder or, at the root, for its stack. */
export async function propose(project: Project, env: NodeJS.ProcessEnv): Promise<Proposal> {
  const found = await findProjects(project, env);
  const labels = labelsFor(found.map(({ stack, folder }) => (folder === "." ? stack : folder)));
  const [first, ...others] = found.map(({ folder, proposal }, index) => {
    const placed = folder === "." ? proposal : inFolder(proposal, folder);
    return { label: labels[index] ?? "", proposal: placed };
  });
  if (!first) throw new InputError(whyNone(project));

  const whole = others.reduce((sum, { label, proposal }) => joined(sum, label, proposal), first.proposal);
  if (Object.keys({ ...whole.steps, ...whole.offered }).length >= MAX_STEPS) {
    throw new InputError(
      `these ${found.length} projects need more than the ${MAX_STEPS} steps that a policy may have. Write .veto.yml yourself, with steps that each run several`,
    );
  }
  return { ...whole, toolchain: await findToolchain(project, found) };
}

/** Those at the root come first. */
async function findProjects(project: Project, env: NodeJS.ProcessEnv): Promise<Found[]> {
  const found: Found[] = [];
  for (const [stack, [proposeFor, findFolders]] of Object.entries(STACKS)) {
    for (const folder of await findFolders(project)) {
      const proposal = await proposeFor(project.within(folder), env);
      if (proposal) found.push({ stack, folder, proposal });
    }
  }
  return found.sort((one, other) => Number(other.folder === ".") - Number(one.folder === "."));
}

function whyNone(project: Project): string {
  if (project.paths.has("package.json")) {
    return "package.json has no test script. Add one, commit it, and run veto init again";
  }
  return (
    "the current commit has no package.json with a test script, no go.mod, Cargo.toml, pom.xml or build.gradle, and " +
    "no tests for pytest. Write .veto.yml yourself; it needs only `test: { run: COMMAND }`"
  );
}

/** A stack writes its commands and paths as if its project were the whole tree. */
function inFolder({ found, bootstrap, steps, test, offered = {} }: Proposal, folder: string): Proposal {
  const fromRoot = (glob: string): string => glob.replace(/^!?/, (negation) => `${negation}${escapeGlob(folder)}/`);
  const placed = (step: StepProposal): StepProposal => ({
    ...step,
    dir: posix.join(folder, step.dir ?? "."),
    ...(step.files && { files: step.files.map(fromRoot) }),
  });
  const allPlaced = (named: Proposal["steps"]): Proposal["steps"] =>
    Object.fromEntries(Object.entries(named).map(([name, step]) => [name, placed(step)]));
  return {
    found: `${found} in ${folder}`,
    bootstrap: bootstrap && {
      ...bootstrap,
      run: `cd ${quoted(`./${folder}`)} || exit\n${bootstrap.run}`,
      inputs: bootstrap.inputs?.map(fromRoot),
    },
    steps: allPlaced(steps),
    test: placed(test),
    offered: allPlaced(offered),
  };
}

function joined(whole: Proposal, label: string, { found, bootstrap, steps, test, offered = {} }: Proposal): Proposal {
  const prefixed = (name: string): string => `${label}-${name}`.slice(-40).replace(/^[^a-z]+/i, "");
  const renamed = (named: Proposal["steps"]): Proposal["steps"] =>
    Object.fromEntries(
      Object.entries(named).map(([name, step]) => [prefixed(name), { ...step, needs: step.needs?.map(prefixed) }]),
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
    notes: [...new Set([...(first.notes ?? []), ...(second.notes ?? [])])],
  };
}
