import { findProgram } from "@veto/installation";
import type { Project } from "../project.ts";
import { type BootstrapProposal, type Proposal, REPORT_NAME, type Stack } from "../proposal.ts";
import { proposeLockedInstall } from "../python/locked-install.ts";

const TEST_FILES = ["**/test_*.py", "**/*_test.py"];
const TEST_FOLDERS = ["**/tests/**", "**/test/**"];
const SETTINGS = ["{pyproject.toml,setup.cfg,pytest.ini,.pytest.ini}"];
const PACKAGING = ["{pyproject.toml,setup.cfg,setup.py}"];
const REQUIREMENTS =
  /^(requirements([-_.](dev|tests?|testing))?|(dev|tests?)[-_]requirements|requirements\/(base|dev|tests?))\.txt$/;
/** A package that says none of this runs from its source, with nothing installed. */
const NEEDS_INSTALL =
  /^[ \t]*dependencies\s*=\s*\[\s*[^\]\s]|dynamic.*dependencies|install_requires|tests_require|extras_require|ext_modules|poetry|maturin|_scm|-vcs/m;
const TEST_GROUPS = ["test", "tests", "testing", "dev"];
const PIP = ".venv/bin/pip install --disable-pip-version-check";
/** The same names whichever files run, each with its file, and no stop at a failure or at a file that cannot load. */
const FLAGS = "--rootdir=. -o junit_family=xunit1 --maxfail=0 --continue-on-collection-errors";
/** Of two tools for one step, the later one wins. */
const TOOLS = [
  { step: "lint", tool: "flake8", args: "--extend-exclude=.venv" },
  { step: "lint", tool: "ruff", args: "check ." },
  { step: "types", tool: "mypy", args: "." },
];

export const pytest: Stack = async (project, env) => {
  const isOwn = project.find(["{package.json,go.mod,Cargo.toml,pom.xml,*.gradle,*.gradle.kts}"]).length === 0;
  // Beside another stack, a script that happens to be named like a test is no suite.
  const marks = isOwn ? [...TEST_FILES, "**/conftest.py"] : ["**/{test,tests}/**/test_*.py", "**/conftest.py"];
  if (project.find(marks).length === 0) return undefined;

  const hasCoverage = await project.states(/--cov(?![\w-])/, SETTINGS);
  const bootstrap = await proposeInstall(project, hasCoverage, findProgram("pytest", env) !== undefined);
  const folders = project.find(["src/**/*.py"]).length > 0 ? "src:." : ".";
  const path = `${REPORT_NAME}.xml`;
  const run = `PYTHONPATH=${folders} ${bootstrap ? ".venv/bin/python -m " : ""}pytest --junitxml=${path} ${FLAGS}`;
  const offered: Proposal["steps"] = {};
  for (const { step, tool, args } of TOOLS) {
    const hasFile = project.find([`{,.}${tool}{,.toml,.ini}`]).length > 0;
    if (hasFile || (await project.states(new RegExp(`^[ \\t]*\\[(tool\\.)?${tool}`, "m"), [...SETTINGS, "tox.ini"])))
      offered[step] = { run: `${bootstrap ? ".venv/bin/" : ""}${tool} ${args}` };
  }
  return {
    found: "pytest",
    bootstrap,
    steps: {},
    test: {
      run,
      report: { format: "junit", path },
      select: `${run}${hasCoverage ? " --no-cov" : ""} {files}`,
      files: [...TEST_FOLDERS.filter((glob) => project.find([`${glob}/*.py`]).length > 0), ...TEST_FILES],
      notes: bootstrap ? [] : ["The project names no dependencies, so this uses the pytest that the worker has."],
    },
    offered,
  };
};

async function proposeInstall(
  project: Project,
  hasCoverage: boolean,
  hasPytest: boolean,
): Promise<BootstrapProposal | undefined> {
  const pyproject = await project.read("pyproject.toml");
  const files = [...project.paths].filter((path) => REQUIREMENTS.test(path));
  const isPackage = project.paths.has("setup.py") || /^\[(project|tool\.poetry)\]/m.test(pyproject);
  const [extra, group] = ["project.optional-dependencies", "dependency-groups"].map((table) =>
    testGroupIn(table, pyproject),
  );
  const readsMetadata = await project.mentions("importlib[._]metadata|import metadata|pkg_resources", [
    "**/*.py",
    "!docs/**",
  ]);
  const locked = await proposeLockedInstall(project, { extra, group, readsMetadata });
  if (locked) return locked;

  const wanted = [
    ...(hasCoverage ? ["pytest-cov"] : []),
    ...files.map((file) => `-r ${file}`),
    ...(group ? [`--group ${group}`] : []),
  ];
  const needsInstall =
    isPackage &&
    (!hasPytest || extra !== undefined || (await project.states(NEEDS_INSTALL, PACKAGING)) || readsMetadata);
  if (!needsInstall && wanted.length === 0) return undefined;

  if (isPackage) wanted.push(extra ? `-e '.[${extra}]'` : "-e .");
  const run = ["python3 -m venv .venv", ...(group ? [`${PIP} 'pip>=25.1'`] : []), `${PIP} pytest ${wanted.join(" ")}`];
  if (
    isPackage ||
    (await project.states(/^[ \t]*((-e|--editable)[ \t]+)?(\.|file:)/m, ["*requirements*.txt", "requirements/**"]))
  ) {
    const notes = ["bootstrap.inputs is not set, since pip reads the project's own source."];
    return { run: run.join(" && "), notes };
  }
  const inputs = ["*requirements*.txt", "requirements/**", "constraints*.txt", ...(group ? ["pyproject.toml"] : [])];
  return { run: run.join(" && "), inputs };
}

function testGroupIn(table: string, pyproject: string): string | undefined {
  const section = pyproject.split(/^(?=\[)/m).find((text) => text.startsWith(`[${table}]`)) ?? "";
  return TEST_GROUPS.find((name) => new RegExp(`^\\s*"?${name}"?\\s*=`, "m").test(section));
}
