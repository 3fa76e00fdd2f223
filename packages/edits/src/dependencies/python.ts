import { parse as parseToml } from "smol-toml";
import { withoutCommentLines } from "../meaning.ts";
import {
  addressesIn,
  type Dependency,
  listAt,
  type Manifest,
  type Table,
  tableAt,
  textAt,
  without,
} from "./manifest.ts";

const FOR_DEVELOPERS =
  /(^|[^a-z])(dev(elop(ment)?)?|test(s|ing)?|docs?|lint(ing)?|typ(es|ing)|ci|bench\w*|cov\w*|constraints)([^a-z]|$)/i;
const METADATA =
  /^(version|description|long_description\w*|readme|authors?(_email)?|maintainers?(_email)?|licen[sc]e([-_]files?)?|keywords|classifiers|urls?|project_urls|homepage|repository|documentation|requires-python|python_requires)$/;
const CHECKERS =
  /^(pytest\w*|coverage|ruff|mypy|black|isort|flake8|pylint|(based)?pyright|ty|tox|bandit|codespell|pydocstyle|pycodestyle|towncrier|bumpversion|build_sphinx)\b/;

export const normalName = (name: string): string => name.toLowerCase().replace(/[-_.]+/g, "-");

/** One requirement as PEP 508 or pip writes it. A folder of the repository is none. */
function requirement(written: unknown, isRuntime: boolean): Dependency[] {
  const line = (textAt(written) ?? "").replace(/^(-e|--editable)\s+/, "").trim();
  const source = addressesIn(line)[0]?.replace(/(?<=\/\/[^/]+\/[^@#]*)[@#].*/, "");
  const name = /^[a-z\d][\w.-]*(?![\w.+-]*:\/\/)/i.exec(line)?.[0] ?? source;
  return name === undefined ? [] : [{ name: normalName(name), isRuntime, source }];
}

/** As Poetry, Pipenv and uv's sources write them. */
function fromTable(table: Table, isRuntime: boolean): Dependency[] {
  return Object.entries(without(table, /^python$/)).map(([name, wanted]) => {
    const { git, url, file, source, index } = tableAt([wanted].flat()[0]);
    return { name: normalName(name), isRuntime, source: textAt(git ?? url ?? file ?? source ?? index) };
  });
}

function fromGroups(groups: Table, isRuntime: (group: string) => boolean): Dependency[] {
  return Object.entries(groups).flatMap(([group, list]) =>
    listAt(list).flatMap((line) => requirement(line, isRuntime(group))),
  );
}

export function readRequirements(text: string, path: string): Manifest {
  const lines = withoutCommentLines(text.replace(/\\\n/g, " ").replace(/\s#.*/g, "")).split("\n");
  const isOption = (line: string): boolean => /^\s*-(?!e\b|-editable)/.test(line);
  const options = lines.filter(isOption);
  return {
    dependencies: lines
      .filter((line) => !isOption(line))
      .flatMap((line) => requirement(line, !FOR_DEVELOPERS.test(path))),
    registries: options.flatMap(addressesIn),
    rest: FOR_DEVELOPERS.test(path) ? [] : options.filter((line) => addressesIn(line).length === 0),
  };
}

export function readPyproject(text: string): Manifest {
  const data = tableAt(parseToml(text));
  const [project, tool, build] = [tableAt(data, "project"), tableAt(data, "tool"), tableAt(data, "build-system")];
  const [poetry, uv, pdm] = [tableAt(tool, "poetry"), tableAt(tool, "uv"), tableAt(tool, "pdm")];
  const poetryGroups = Object.values(tableAt(poetry, "group")).map((group) => tableAt(group, "dependencies"));
  return {
    name: normalName(textAt(project.name ?? poetry.name) ?? ""),
    dependencies: [
      ...fromGroups({ runtime: project.dependencies, build: build.requires }, () => true),
      ...fromGroups(tableAt(project, "optional-dependencies"), (group) => !FOR_DEVELOPERS.test(group)),
      ...fromGroups({ ...tableAt(data, "dependency-groups"), ...tableAt(pdm, "dev-dependencies") }, () => false),
      ...fromGroups({ dev: uv["dev-dependencies"], overrides: uv["override-dependencies"] }, () => false),
      ...fromTable(tableAt(poetry, "dependencies"), true),
      ...[...poetryGroups, tableAt(poetry, "dev-dependencies"), tableAt(uv, "sources")].flatMap((table) =>
        fromTable(table, false),
      ),
    ],
    registries: addressesIn(JSON.stringify([poetry.source, pdm.source, without(uv, /^sources$|dependencies$/)])),
    rest: {
      project: without(without(project, METADATA), /dependencies$/),
      build: without(build, /^requires$/),
      poetry: without(without(poetry, METADATA), /dependencies$|^(group|source)$/),
      tools: without(without(tool, CHECKERS), /^(poetry|uv|pdm)$/),
    },
  };
}

export function readPipfile(text: string): Manifest {
  const data = tableAt(parseToml(text));
  return {
    dependencies: [...fromTable(tableAt(data, "packages"), true), ...fromTable(tableAt(data, "dev-packages"), false)],
    registries: addressesIn(JSON.stringify(data.source ?? [])),
    rest: without(data, /packages$|^(source|requires)$/),
  };
}

export function readSetupCfg(text: string): Manifest {
  const manifest = { dependencies: [] as Dependency[], registries: [] as string[], rest: [] as string[] };
  let section = "";
  // A value goes on over the indented lines below it.
  for (const entry of withoutCommentLines(text).split(/\n(?=\S)/)) {
    const header = /^\[(?:tool:)?(.*)\]/.exec(entry)?.[1];
    const [, key = "", value = ""] = /^([^=:]*?)\s*[=:]([\s\S]*)/.exec(entry) ?? [];
    const isExtra = section === "options.extras_require";
    if (header !== undefined) section = header;
    else if (isExtra || /^(install|setup|tests)_requires?$/.test(key)) {
      const isRuntime = !FOR_DEVELOPERS.test(key);
      manifest.dependencies.push(...value.split("\n").flatMap((line) => requirement(line, isRuntime)));
    } else if (key === "dependency_links" || key === "index_url") manifest.registries.push(...addressesIn(value));
    else if (key && !CHECKERS.test(section) && !METADATA.test(key)) manifest.rest.push(`${section} ${entry}`);
  }
  return manifest;
}

const SETUP_LIST =
  /\b(install_requires|setup_requires|tests_require)\s*=\s*\[((?:\s*(?:"[^"\n]*"|'[^'\n]*'),?)*)\s*\]/g;
const SETUP_METADATA =
  /\b(version|description|author\w*|url|license|python_requires)\s*=\s*("[^"\n]*"|'[^'\n]*'),?|["'][\w ]+ :: [^"'\n]*["'],?/g;

/** It is a program, so only its plain lists and strings are read. Any other edit is one of code. */
export function readSetupPy(text: string): Manifest {
  const code = withoutCommentLines(text);
  const dependencies = [...code.matchAll(SETUP_LIST)].flatMap(([, key, list = ""]) =>
    (list.match(/"[^"]*"|'[^']*'/g) ?? []).flatMap((quoted) =>
      requirement(quoted.slice(1, -1), key !== "tests_require"),
    ),
  );
  return { dependencies, rest: withoutCommentLines(code.replace(SETUP_LIST, "$1").replace(SETUP_METADATA, "")) };
}
