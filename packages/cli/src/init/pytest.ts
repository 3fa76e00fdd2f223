import type { Project } from "./project.ts";
import { type BootstrapProposal, type Proposal, REPORT_NAME } from "./proposal.ts";

const TEST_FILE = /(^|\/)(test_[^/]*|[^/]*_test|conftest)\.py$/;
const REQUIREMENTS =
  /^(requirements([-_.](dev|tests?|testing))?|(dev|tests?)[-_]requirements|requirements\/(base|dev|tests?))\.txt$/;
const TEST_GROUPS = ["test", "tests", "testing", "dev"];
const PIP = ".venv/bin/pip install --disable-pip-version-check";

export function hasPytests({ paths }: Project): boolean {
  return [...paths].some((path) => TEST_FILE.test(path));
}

export async function proposePytest(project: Project): Promise<Proposal> {
  const bootstrap = await proposeInstall(project);
  const path = `${REPORT_NAME}.xml`;
  // Without the last flag, one file that cannot be imported stops every test.
  const command = `${bootstrap ? ".venv/bin/python -m pytest" : "PYTHONPATH=. pytest"} --junitxml=${path} --continue-on-collection-errors`;
  const notes = bootstrap ? [] : ["The project names no dependencies, so this uses the pytest that the worker has."];
  return { found: "pytest", bootstrap, test: { commands: [command], report: { format: "junit", path }, notes } };
}

async function proposeInstall(project: Project): Promise<BootstrapProposal | undefined> {
  const pyproject = await project.read("pyproject.toml");
  const files = [...project.paths].filter((path) => REQUIREMENTS.test(path));
  const isPackage = project.paths.has("setup.py") || /^\[(project|tool\.poetry)\]/m.test(pyproject);
  if (!isPackage && files.length === 0) return undefined;

  const [extra, group] = ["project.optional-dependencies", "dependency-groups"].map((table) =>
    testGroupIn(table, pyproject),
  );
  const wanted = [
    "pytest",
    ...files.map((file) => `-r ${file}`),
    ...(isPackage ? [extra ? `-e '.[${extra}]'` : "-e ."] : []),
    ...(group ? [`--group ${group}`] : []),
  ];
  const run = ["python3 -m venv .venv", ...(group ? [`${PIP} 'pip>=25.1'`] : []), `${PIP} ${wanted.join(" ")}`].join(
    " && ",
  );
  const texts = await Promise.all(files.map((file) => project.read(file)));
  if (isPackage || texts.some((text) => /^\s*((-e|--editable)\s+)?(\.|file:)/m.test(text))) {
    return {
      run,
      notes: ["There are no inputs, so every commit is installed afresh: pip reads the project's own source."],
    };
  }
  return { run, inputs: ["*requirements*.txt", "requirements/**", "constraints*.txt"], notes: [] };
}

function testGroupIn(table: string, pyproject: string): string | undefined {
  const section = pyproject.split(/^(?=\[)/m).find((text) => text.startsWith(`[${table}]`)) ?? "";
  return TEST_GROUPS.find((name) => new RegExp(`^\\s*"?${name}"?\\s*=`, "m").test(section));
}
