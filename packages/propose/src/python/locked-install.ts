// Installs from uv's or Poetry's lockfile into .venv, with a copy of the tool that the worker need not have.
import type { Project } from "../project.ts";
import { type BootstrapProposal, DOWNLOADS } from "../proposal.ts";

/** Without these, the tests can import the project from its source, and only its dependencies are installed. */
const NEEDS_ITSELF =
  /^\[(project\.(scripts|entry-points)|tool\.(poetry\.(scripts|plugins|build)|uv\.workspace|maturin|scikit-build))|_scm|-vcs|\b(path|package-dir|where|from)\s*=\s*(?!\[?\s*["']src["'])/m;
const READS_SOURCE = "bootstrap.inputs is not set, since the project itself is installed.";

export interface Wanted {
  /** The optional dependencies and the dependency group that are for tests. */
  extra: string | undefined;
  group: string | undefined;
  /** The code asks for its own package's metadata. */
  readsMetadata: boolean;
}

export async function proposeLockedInstall(project: Project, wanted: Wanted): Promise<BootstrapProposal | undefined> {
  const lockfile = ["uv.lock", "poetry.lock"].find((file) => project.paths.has(file));
  if (!lockfile) return undefined;
  const pyproject = await project.read("pyproject.toml");
  const needsItself = wanted.readsMetadata || NEEDS_ITSELF.test(pyproject);
  const hasPytest = /^name = "pytest"/m.test(await project.read(lockfile));
  const commands = (lockfile === "uv.lock" ? withUv : withPoetry)({ ...wanted, needsItself, hasPytest, pyproject });
  const run = commands.join(" &&\n");
  if (needsItself) return { run, notes: [READS_SOURCE] };
  return { run, inputs: ["pyproject.toml", lockfile, "uv.toml", "poetry.toml", ".python-version"] };
}

interface Facts extends Wanted {
  needsItself: boolean;
  hasPytest: boolean;
  pyproject: string;
}

function fetchTool(tool: string): string {
  return `{ command -v ${tool} || { python3 -m venv ~/${tool} && ~/${tool}/bin/pip install --quiet ${tool}; }; }`;
}

function withUv({ extra, group, needsItself, hasPytest, pyproject }: Facts): string[] {
  const flags = [
    ...(/^\[tool\.uv\.workspace\]/m.test(pyproject) ? ["--all-packages"] : []),
    ...(needsItself ? [] : ["--no-install-project"]),
    ...(extra ? [`--extra ${extra}`] : []),
    ...(group ? [`--group ${group}`] : []),
  ];
  return [
    // uv fetches the Python that the project names if the worker lacks it, and the steps need that too.
    `export PATH="$PATH:$HOME/uv/bin" UV_LINK_MODE=copy UV_PYTHON_INSTALL_DIR="${DOWNLOADS}/python"`,
    fetchTool("uv"),
    ["uv sync --frozen", ...flags].join(" "),
    ...(hasPytest ? [] : ["uv pip install pytest"]),
  ];
}

function withPoetry({ extra, group, needsItself, hasPytest, pyproject }: Facts): string[] {
  const groups = [...pyproject.matchAll(/^\[tool\.poetry\.group\.(tests?|testing|dev)\./gm)].map(([, name]) => name);
  const flags = [
    ...(needsItself ? [] : ["--no-root"]),
    ...(extra ? [`--extras ${extra}`] : []),
    ...[...new Set([...groups, group])].flatMap((name) => (name ? [`--with ${name}`] : [])),
  ];
  return [
    'export PATH="$PATH:$HOME/poetry/bin" POETRY_VIRTUALENVS_IN_PROJECT=true',
    fetchTool("poetry"),
    "python3 -m venv .venv",
    ["poetry install --no-interaction", ...flags].join(" "),
    ...(hasPytest ? [] : [".venv/bin/pip install --disable-pip-version-check pytest"]),
  ];
}
