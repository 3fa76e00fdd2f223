import { posix } from "node:path";
import { ANY_COMMAND, type Harness, type Part, type Tool } from "../../harness/harness.ts";
import { matching, runner, settings, tool, withoutLayout } from "../../harness/tools.ts";
import { parseSettings, settingsAt, stringsIn } from "./packages.ts";

const MANIFEST = /^package\.json$/;

/** Fields of a package.json. */
const fields = (...names: string[]): Part[] =>
  names.map((name) => ({ files: MANIFEST, name, pick: (text) => parseSettings(text)[name] }));

/** A source other than the registry's release of that name. */
const STAND_IN = /^(file|link|portal|npm|git\S*|github|https?|patch):|^[./~]+\/|^[\w-]+\/[\w.-]+(#|$)|\.patch$/;

/** The dependencies of the base for which this version puts something else. */
function standIns(text: string, before: string): unknown {
  const [old = {}, now = {}] = [before, text].map(parseSettings);
  const [was, is] = [old, now].map((it) => ({ ...Object(it.dependencies), ...Object(it.devDependencies) }));
  const replaced = Object.entries(is).filter(
    ([name, wanted]) => name in was && !STAND_IN.test(String(was[name])) && STAND_IN.test(String(wanted)),
  );
  const overridden = ["overrides", "resolutions", "pnpm"].filter((field) => {
    const known = new Set(stringsIn(old[field]));
    return stringsIn(now[field]).some((value) => !known.has(value) && STAND_IN.test(value));
  });
  return [replaced, overridden.map((field) => now[field])];
}

const TOOLS: Tool[] = [
  tool(
    ANY_COMMAND,
    ["**/node_modules/**", "**/.pnpmfile.*"],
    [
      { files: MANIFEST, name: "what stands in for a dependency", pick: standIns },
      settings(/^\.npmrc$/, matching(/^[ \t]*["']?(script-shell|node-options|shell-emulator)\b.*/gm)),
      settings(/^\.yarnrc(\.yml)?$/, matching(/^[ \t]*["']?(yarn-path|yarnPath|script-shell)\b.*/gm)),
    ],
  ),
  runner(/\bjest\b/, ["**/jest.{config,setup}.*"], fields("jest", "jest-junit")),
  runner(
    /\bvitest\b/,
    ["**/vitest.{config,setup,workspace}.*"],
    [settings(/^vite\.config\.\w+$/, (text) => (/\btest["']?\s*:/.test(text) ? withoutLayout(text) : ""))],
  ),
  runner(/(\b|_)mocha\b/, ["**/.mocharc{,.*}", "**/mocha.opts"], fields("mocha")),
  runner(/\bava\b/, ["**/ava.{config,setup}.*"], fields("ava")),
  runner(/\bkarma\b/, ["**/karma.conf.*"]),
  runner(/(?<![=\w-]|reporter |-R )tap(?![\w-])/, ["**/.taprc{,.*}", "**/.nycrc{,.*}"], fields("tap", "nyc")),
  runner(/\b(c8|nyc)\b/, ["**/{.nycrc,.c8rc}{,.*}"], fields("c8", "nyc")),
  tool(/\b(tsc|tsgo|tsd|tstyche|tsx|ts-node|ts-mocha|ts-jest)\b/, ["**/{ts,js}config{,.*}.json"], fields("tsd")),
  tool(/\b(jest|babel)\b/, ["**/{babel.config.*,.babelrc,.babelrc.*,.swcrc}"], fields("babel")),
  tool(
    /\beslint\b/,
    ["**/{eslint.config.*,.eslintrc,.eslintrc.*,.eslintignore}"],
    fields("eslintConfig", "eslintIgnore"),
  ),
  tool(/\b(standard|xo)\b/, ["**/xo.config.*"], fields("standard", "xo")),
  tool(/\bbiome\b/, ["**/biome.{json,jsonc}"]),
  tool(/\boxlint\b/, ["**/.oxlintrc.*"]),
  tool(/\bprettier\b/, ["**/{.prettierrc,.prettierrc.*,prettier.config.*,.prettierignore}"], fields("prettier")),
  tool(/\bturbo\b/, ["**/turbo.{json,jsonc}"]),
  tool(/\bpatch-package\b/, ["patches/**"]),
];

const CALLER = /\b(?:npm|pnpm|yarn|bun|turbo|lerna|nx|run-[sp]|npm-run-all2?|concurrently|node(?= --run))\b(.*)/;
/** An install that names packages runs none of the tree's own scripts. */
const INSTALLS =
  /\b(?:npm (?:ci|i|install)|(?:pnpm|bun) (?:i|install)|yarn(?: install)?)(?!.*--ignore-scripts)(?: +(?:--[\w-]+[ =][^\s-]\S*|-\S+|\d?>\S*))*[\s)}]*$/;

const scriptsCalledBy: Harness["scriptsCalledBy"] = async (command, folders, files) => {
  const words = [
    ...(CALLER.exec(command)?.[1]?.match(/[\w:.*-]+/g) ?? []),
    ...(INSTALLS.test(command) ? ["install", "prepare"] : []),
  ];
  const defined: [string, unknown][] = [];
  for (const folder of words.length > 0 ? folders : []) {
    defined.push(...Object.entries((await settingsAt(posix.join(folder, "package.json"), files)).scripts ?? {}));
  }
  const names = words.flatMap((word) => {
    const name = word.replace(/^(npm|pnpm|yarn):/, "").replace(/^(t|tst)$/, "test");
    const [start = "", ...rest] = name.split("*");
    const fits = (other: string): boolean => other.startsWith(start) && other.endsWith(rest.at(-1) ?? "");
    return rest.length === 0 ? name : defined.map(([other]) => other).filter(fits);
  });
  return names
    .flatMap((name) => [name, `pre${name}`, `post${name}`])
    .map((name) => ({
      part: { files: MANIFEST, name: `scripts.${name}`, pick: (text) => Object(parseSettings(text).scripts)[name] },
      commands: defined.flatMap(([other, text]) => (other === name ? String(text) : [])),
    }));
};

/** jest runs the compiler that its settings name: those that a command gives it, or else the usual ones. */
const settingsReadBy: Harness["settingsReadBy"] = async (commands, named, files) => {
  const runs = commands.filter((command) => /\bjest\b(?![@.-])/.test(command) && !/\binstall\b/.test(command));
  const usesOwn = runs.every((command) => /\s(-c|--config)\b/.test(command));
  const usual = usesOwn ? [] : ["js", "cjs", "mjs", "ts", "json"].map((extension) => `jest.config.${extension}`);
  const texts = await Promise.all(
    [...named.filter((path) => path.includes("jest")), ...usual].map((path) => files.text(path)),
  );
  const { jest = "" } = usesOwn ? {} : await settingsAt("package.json", files);
  return [...texts.flatMap((text) => text ?? []), JSON.stringify(jest)];
};

const SET_UP = /(setup|teardown|preload|register|reporter|environment|resolver|transform|sequencer)[^/]*\.[cm]?[jt]s$/i;

/** A file that the runner's settings have it load before the tests. */
const whyLoaded: Harness["whyLoaded"] = async ({ path, base }, isSettings) => {
  if (!SET_UP.test(path)) return undefined;
  const mention = path
    .split("/")
    .slice(-2)
    .join("/")
    .replace(/\.\w+$/, "");
  for (const other of await base.mentioning([mention])) {
    const { jest, mocha, ava, tap } = MANIFEST.test(posix.basename(other)) ? await settingsAt(other, base) : {};
    if (isSettings(other) || JSON.stringify([jest, mocha, ava, tap]).includes(mention)) return `${other} loads it`;
  }
  return undefined;
};

export const harness: Harness = {
  tools: TOOLS,
  interpreters: /^(node|tsx|ts-node)$/,
  plainCommands:
    /^(node( --\S+)* --test|jest|vitest|_?mocha|ava|tape?|uvu|tsc|tsd|eslint|biome|prettier|oxlint|standard|xo)(\s|$)|^(npm|pnpm|yarn)( run)?( --?s\w*)? \w[\w:.-]*( --( .*)?)?$|^run-[sp]( \w[\w:.*-]*)+$/,
  scriptsCalledBy,
  settingsReadBy,
  // A workspace or a fixture that comes or goes takes its own scripts along, and alters nobody else's.
  isHarmless: async ({ path, base, head }) =>
    path.endsWith("/package.json") && !path.includes("node_modules/") && base.paths.has(path) !== head.paths.has(path),
  whyLoaded,
};
