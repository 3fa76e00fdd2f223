import { withoutCommentLines } from "../meaning.ts";
import { addressesIn, type Dependency, type Manifest, type Table, tableAt, textAt, without } from "./manifest.ts";

const RUNTIME = ["dependencies", "optionalDependencies", "peerDependencies"];
const INSTALL_SCRIPT = /^((pre|post)?(install|prepare|uninstall)|prepublish|dependencies|pnpm:devPreinstall)$/;
/** Scripts that make or start what is shipped. */
const SHIPPING_SCRIPT = /^(pre|post)?(start|build|deploy|release|migrate|pack|publish(Only)?)(:|$)/;
const NO_PART_OF_PROGRAM =
  /^(\$schema|version|description|keywords|author|contributors|maintainers|licenses?|homepage|repository|bugs|funding|engines|devEngines|volta|packageManager|types|typings|directories|scripts|\w*[dD]ependencies(Meta)?|overrides|resolutions|pnpm|jest(-junit)?|mocha|ava|tap|c8|nyc|tsd|eslint\w+|prettier|standard|xo|commitlint|lint-staged|pre-commit|size-limit)$/;

/** A range or a tag means the registry, and a folder of the repository is reviewed like any other. */
function sourceIn(wanted: unknown): string | undefined {
  const spec = String(wanted);
  if (/^(workspace|catalog|file|link|portal):|^[.$]/.test(spec) || !/[:/]/.test(spec)) return undefined;
  return spec.startsWith("npm:") ? spec.replace(/(?<=.{5})@.*/, "") : spec.replace(/#.*/, "");
}

function listed(table: Table, isRuntime: boolean): Dependency[] {
  return Object.entries(table).flatMap(([name, wanted]) =>
    typeof wanted === "object" ? listed(tableAt(wanted), isRuntime) : { name, isRuntime, source: sourceIn(wanted) },
  );
}

function allowedToBuild(settings: Table): [string, unknown][] {
  const names = [settings.onlyBuiltDependencies, settings.trustedDependencies]
    .flat()
    .flatMap((name) => textAt(name) ?? []);
  return names.map((name) => [name, "allowed to run its install script"]);
}

export function readPackageJson(text: string): Manifest {
  const data = tableAt(JSON.parse(text));
  const [scripts, pnpm] = [Object.entries(tableAt(data, "scripts")), tableAt(data, "pnpm")];
  const others = [data.devDependencies, data.overrides, data.resolutions, pnpm.overrides];
  const manager = textAt(data.packageManager) ?? "";
  return {
    name: textAt(data.name),
    dependencies: [
      ...RUNTIME.flatMap((field) => listed(tableAt(data, field), true)),
      ...others.flatMap((table) => listed(tableAt(table), false)),
    ],
    installScripts: Object.fromEntries([
      ...scripts.filter(([name]) => INSTALL_SCRIPT.test(name)),
      ...allowedToBuild(data),
      ...allowedToBuild(pnpm),
    ]),
    registries: addressesIn(manager),
    rest: {
      ...without(data, NO_PART_OF_PROGRAM),
      ...without(pnpm, /^(overrides|\w+Dependencies|peerDependencyRules)$/),
      exports: JSON.stringify(data.exports, (key, value) => (key === "types" ? undefined : value)),
      patches: pnpm.patchedDependencies,
      scripts: Object.fromEntries(scripts.filter(([name]) => SHIPPING_SCRIPT.test(name))),
    },
  };
}

const ROUTINE_SETTING =
  /^\s*(package-lock|save-(exact|prefix)|fund|audit|loglevel|progress|engine-strict|legacy-peer-deps|auto-install-peers|strict-peer-dependencies|min(imum)?-release-age|enableTelemetry|ignore-scripts(?=\s*=\s*true))\b/;

/** .npmrc and its like. */
export function readRegistrySettings(text: string): Manifest {
  const lines = withoutCommentLines(text.replace(/^\s*;.*/gm, "")).split("\n");
  const rest = lines.filter((line) => line !== "" && addressesIn(line).length === 0 && !ROUTINE_SETTING.test(line));
  return { dependencies: [], registries: lines.flatMap(addressesIn), rest };
}

/** The releases in a catalog are ranges like any other. */
export function readPnpmWorkspace(data: Table): Manifest {
  return {
    dependencies: [data.catalog, data.catalogs, data.overrides].flatMap((table) => listed(tableAt(table), false)),
    installScripts: Object.fromEntries(allowedToBuild(data)),
    rest: without(data, /^(catalogs?|overrides|onlyBuiltDependencies|minimumReleaseAge\w*)$/),
  };
}
