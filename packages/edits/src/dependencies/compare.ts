// What an edit of a manifest or a lockfile lets into the project.
import { canonicalJson, messageOf, parseYamlDocuments } from "@veto/core";
import { type Edit, fileName, tidied } from "../edit.ts";
import { readCargoToml } from "./cargo.ts";
import { readGoMod } from "./go.ts";
import { readGradle, readGradleProperties, readPom, readVersionCatalog } from "./java.ts";
import { LOCKFILES, type Locked } from "./lockfiles.ts";
import { type Manifest, tableAt } from "./manifest.ts";
import { readPackageJson, readPnpmWorkspace, readRegistrySettings } from "./node.ts";
import { readPipfile, readPyproject, readRequirements, readSetupCfg, readSetupPy } from "./python.ts";
import { readGemfile } from "./ruby.ts";

export interface Concern {
  /** A whole sentence. */
  message: string;
  /** The changed lines that show it hold one of these, in any letter case. */
  words: string[];
  /** Set for a new runtime dependency, which is no concern if the repository has it elsewhere. */
  newDependency?: string;
}

export interface DependencyEdit {
  concerns: Concern[];
  /** Runtime dependencies that the program can no longer count on. */
  dropped: string[];
  /** The edit also alters something that is no dependency, and that could alter the program. */
  altersMore: boolean;
  /** Why the file could not be read, in which case the rest says nothing. */
  unread?: string;
}

type ReadManifest = (text: string, path: string) => Manifest;

const MANIFESTS: [path: RegExp, read: ReadManifest, empty?: string][] = [
  [/(^|\/)package\.json$/, readPackageJson, "{}"],
  [/(^|\/)pnpm-workspace\.yaml$/, (text, path) => readPnpmWorkspace(tableAt(parseYamlDocuments(text, path)[0]))],
  [
    /(^|\/)(\.npmrc|\.yarnrc(\.yml)?|bunfig\.toml|pip\.(conf|ini)|uv\.toml|\.cargo\/config(\.toml)?)$/,
    readRegistrySettings,
  ],
  [/(^|\/)([^/]*(requirements|constraints)[^/]*|requirements\/[^/]+)\.(txt|in)$/i, readRequirements],
  [/(^|\/)pyproject\.toml$/, readPyproject],
  [/(^|\/)Pipfile$/, readPipfile],
  [/(^|\/)setup\.cfg$/, readSetupCfg],
  [/(^|\/)setup\.py$/, readSetupPy],
  [/(^|\/)Cargo\.toml$/, readCargoToml],
  [/(^|\/)go\.(mod|work)$/, readGoMod],
  [/(^|\/)pom\.xml$/, readPom],
  [/\.gradle(\.kts)?$/, readGradle],
  [/\.versions\.toml$/, readVersionCatalog],
  [/(^|\/)gradle\.properties$/, readGradleProperties],
  [/(^|\/)Gemfile$/, readGemfile],
];

/** Each stack's own registry. */
const USUAL_ORIGINS = [
  "registry.npmjs.org",
  "registry.yarnpkg.com",
  "pypi.org",
  "pypi.python.org",
  "files.pythonhosted.org",
  "github.com/rust-lang/crates.io-index",
  "index.crates.io",
  "repo.maven.apache.org",
  "repo1.maven.org",
  "plugins.gradle.org",
  "rubygems.org",
];
const SHARED_HOST =
  /(^|\.)(github(usercontent)?\.com|gitlab\.com|bitbucket\.org|codeberg\.org|amazonaws\.com|googleapis\.com)$/;

const lockfileReader = (path: string) => LOCKFILES.find(([name]) => name.test(fileName(path)))?.[1];

export const isLockfile = (path: string): boolean => lockfileReader(path) !== undefined;
export const isManifest = (path: string): boolean => MANIFESTS.some(([name]) => name.test(path));

function readManifest(path: string, text: string | undefined): Manifest {
  const [, read, empty = ""] = MANIFESTS.find(([name]) => name.test(path)) ?? [];
  return read?.(tidied(text ?? empty), path) ?? { dependencies: [], rest: undefined };
}

/** The package's own name, and those of its runtime dependencies. None for a file that cannot be read. */
export function packagesIn(path: string, text: string): { own: string[]; runtime: string[] } {
  try {
    const manifest = readManifest(path, text);
    return { own: manifest.name ? [manifest.name] : [], runtime: [...runtimeNames(manifest)] };
  } catch {
    return { own: [], runtime: [] };
  }
}

/** Undefined for a file that is neither a manifest nor a lockfile. */
export function readDependencyEdit(edit: Edit): DependencyEdit | undefined {
  const { path, before, after } = edit;
  const readLock = lockfileReader(path);
  if (!readLock && !isManifest(path)) return undefined;
  try {
    if (!readLock) return compareManifests(readManifest(path, before), readManifest(path, after));
    const [old, now] = [before, after].map((text) => (text === undefined ? [] : readLock(tidied(text))));
    // With no lockfile, an install takes whatever is newest.
    return { concerns: compareLocks(old ?? [], now ?? [], edit), dropped: [], altersMore: after === undefined };
  } catch (error) {
    return { concerns: [], dropped: [], altersMore: true, unread: messageOf(error).split("\n")[0] };
  }
}

function runtimeNames({ dependencies }: Manifest): Set<string> {
  return new Set(dependencies.filter(({ isRuntime }) => isRuntime).map(({ name }) => name));
}

function compareManifests(old: Manifest, now: Manifest): DependencyEdit {
  const concerns: Concern[] = [];
  const [had, has] = [runtimeNames(old), runtimeNames(now)];
  const sources = new Set(old.dependencies.map(({ name, source }) => `${name} ${source}`));
  const aliases = new Map(old.dependencies.map(({ name, standsFor }) => [name, standsFor]));
  for (const { name, source, standsFor, isRuntime } of now.dependencies) {
    const words = [name, name.replaceAll("-", "_"), name.replace(/.*:/, "")];
    if (source !== undefined && !sources.has(`${name} ${source}`)) {
      concerns.push({ message: `${name} comes from ${source}.`, words: [...words, source] });
    } else if (isRuntime && !had.has(name)) {
      concerns.push({ message: `${name} is a new runtime dependency.`, words, newDependency: name });
    } else if (standsFor !== (aliases.get(name) ?? standsFor)) {
      concerns.push({ message: `${name} now stands for ${standsFor}.`, words });
    }
  }
  for (const [name, command] of Object.entries(now.installScripts ?? {})) {
    const known = old.installScripts?.[name];
    const message = `The install script ${name} is ${known === undefined ? "new" : "edited"}.`;
    if (known !== command) concerns.push({ message, words: [name] });
  }
  const origins = new Set([...USUAL_ORIGINS, ...(old.registries ?? []).map(originIn)]);
  for (const address of (now.registries ?? []).filter((one) => !origins.has(originIn(one)))) {
    concerns.push({ message: `Packages may now come from ${originIn(address)}.`, words: [address] });
  }
  const dropped = [...had].filter((name) => !has.has(name));
  return { concerns, dropped, altersMore: canonicalJson(old.rest ?? null) !== canonicalJson(now.rest ?? null) };
}

/** Who controls what an address serves: its host or, on a host that anyone may publish to, the account and repository. */
function originIn(address: string): string {
  const url = URL.canParse(address) ? new URL(address.replace(/^\w+\+/, "")) : undefined;
  if (!url?.host) return address.replace(/#.*/, "");
  const place = SHARED_HOST.test(url.hostname)
    ? url.pathname
        .split("/", 3)
        .join("/")
        .replace(/(\.git)?(@.*)?$/, "")
    : "";
  return `${url.protocol === "http:" ? "http://" : ""}${url.host}${place}`;
}

function compareLocks(old: Locked[], now: Locked[], { before, after = "" }: Edit): Concern[] {
  const addresses = new Set(old.flatMap(({ name, sources }) => sources.map((source) => `${name} ${source}`)));
  const origins = new Set([...USUAL_ORIGINS, ...old.flatMap(({ sources }) => sources.map(originIn))]);
  const releases = new Map(old.map((locked) => [`${locked.name} ${locked.version}`, locked]));
  const scripted = new Set(old.filter(({ hasInstallScript }) => hasInstallScript).map(({ name }) => name));
  const concerns = new Map<string, Concern>();
  const add = (message: string, ...words: string[]): unknown => concerns.set(message, { message, words });
  for (const { name, version, sources, checksums, hasInstallScript } of now) {
    for (const source of sources.filter((one) => !addresses.has(`${name} ${one}`))) {
      const other = otherPackageAt(source, name);
      if (!origins.has(originIn(source))) add(`${name} comes from ${originIn(source)}.`, source);
      else if (other && !after.includes(`npm:${other}@`)) add(`${name} is fetched as the package ${other}.`, source);
    }
    const same = releases.get(`${name} ${version}`);
    const known = same?.checksums ?? [];
    if (replacesChecksums(known, checksums)) {
      add(
        `${name} ${version} is the same release, with ${checksums.length > 0 ? "another" : "no"} checksum.`,
        ...known,
        ...checksums,
      );
    }
    // A first lockfile, or one in a newer format, only records what an install already ran.
    const isOnlyRecorded = before === undefined || (same !== undefined && same.hasInstallScript === undefined);
    if (hasInstallScript && !isOnlyRecorded && !scripted.has(name)) {
      add(`${name} runs a script when it is installed.`, `/${name}"`, `${name}@`, "hasInstallScript", "requiresBuild");
    }
  }
  return [...concerns.values()];
}

/** A registry's tarball lies under its package's name. */
function otherPackageAt(address: string, name: string): string | undefined {
  const path = URL.canParse(address) ? new URL(address).pathname.replace(/%2f/gi, "/").replaceAll("%40", "@") : "";
  const served = /((?:@[^/]+\/)?[^/]+)\/-\/(?:@[^/]+\/)?[^/]+\.tgz$/.exec(path)?.[1];
  return served === name ? undefined : served;
}

/** A release may gain files, or move to a stronger hash. */
function replacesChecksums(known: string[], checksums: string[]): boolean {
  const method = (checksum: string): string => checksum.split(/[-:=]/, 1)[0] ?? "";
  if (known.length === 0 || checksums.some((checksum) => known.includes(checksum))) return false;
  return checksums.length === 0 || checksums.some((checksum) => known.some((one) => method(one) === method(checksum)));
}
