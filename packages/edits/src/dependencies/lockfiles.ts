// What each stack's lockfile says about where its packages come from.
import JSON5 from "json5";
import { parse as parseToml } from "smol-toml";
import { addressesIn, listAt, type Table, tableAt, textAt } from "./manifest.ts";

export interface Locked {
  name: string;
  version: string;
  /** The addresses that it is fetched from. None means the registry that the installer is set up with. */
  sources: string[];
  checksums: string[];
  /** Undefined if the format does not say. */
  hasInstallScript?: boolean | undefined;
}

const checksumsIn = (text: string): string[] => text.match(/\bsha(?:1|256|512)[-:=][\w+/=]+/g) ?? [];
const texts = (...values: unknown[]): string[] => values.flatMap((value) => textAt(value) ?? []);
const isRemote = (source: string): boolean =>
  /^[\w+]+:/.test(source) && !/^(file|link|workspace|portal|patch):/.test(source);

function readNpmLock(text: string): Locked[] {
  const data = tableAt(JSON.parse(text));
  const entries = Object.entries(tableAt(data, "packages")).filter(([place]) => place.includes("node_modules/"));
  // The first format nests its packages, and the second has both.
  const nested = Object.entries(tableAt(data, "dependencies"));
  for (const [, entry] of nested) nested.push(...Object.entries(tableAt(entry, "dependencies")));
  return [...entries, ...nested].map(([place, entry]) => {
    const { version, resolved, integrity, hasInstallScript } = tableAt(entry);
    return {
      name: place.split("node_modules/").at(-1) ?? "",
      version: textAt(version) ?? "",
      sources: texts(resolved, version).filter((source) => isRemote(source) && !source.startsWith("npm:")),
      checksums: checksumsIn(textAt(integrity) ?? ""),
      hasInstallScript: entries.length > 0 ? Boolean(hasInstallScript) : undefined,
    };
  });
}

/** Entries begin at this indentation. A YAML parser would take seconds over a large lockfile. */
function entriesIn(text: string, indent: string): string[] {
  // An escape could spell an address that is not seen here.
  if (/\\[xuU/\n]/.test(text)) throw new Error("it has escapes that no package manager writes");
  return text.split(new RegExp(`\\n(?=${indent}[^\\s#])`));
}

const fetchedIn = (entry: string): string[] => addressesIn(entry.replace(/^\s*(#|deprecated:).*/gm, ""));

function readYarnLock(text: string): Locked[] {
  return entriesIn(text, "").map((entry) => {
    const name = /^"?(@?[^@\s]+)@/.exec(entry)?.[1] ?? "";
    const [, resolvedName = name, protocol = "npm:"] = /^ +resolution: "(@?[^@]+)@([^"#]*)/m.exec(entry) ?? [];
    const isAlias = resolvedName !== name && !entry.split("\n", 1)[0]?.includes(`npm:${resolvedName}@`);
    const shorthands = isAlias ? [`npm:${resolvedName}`] : /^(github:|git@)/.test(protocol) ? [protocol] : [];
    return {
      name,
      version: /^ +version:? "?([^"\s]+)/m.exec(entry)?.[1] ?? "",
      sources: [...fetchedIn(entry), ...shorthands],
      checksums: [...checksumsIn(entry), ...texts(/^ +checksum: (\S+)/m.exec(entry)?.[1]?.replace("/", ":"))],
    };
  });
}

function readPnpmLock(text: string): Locked[] {
  return entriesIn(text, "  ")
    .filter((entry) => /\bresolution\b/.test(entry))
    .map((entry) => {
      const [, name = "", version = ""] =
        /^\s*['"]?\/?((?:@[^/]+\/)?[^@/\s]+)[@/]([^\s('"]*?)[('":_]/.exec(entry) ?? [];
      const sources = [...fetchedIn(entry), ...texts(/\brepo: ['"]?(git@[^\s,'"}]+)/.exec(entry)?.[1])];
      return {
        name,
        version,
        sources,
        checksums: checksumsIn(entry),
        hasInstallScript: /requiresBuild: true/.test(entry),
      };
    });
}

function readBunLock(text: string): Locked[] {
  return Object.values(tableAt(JSON5.parse(text), "packages")).map((entry) => {
    const [id = "", ...rest] = texts(...listAt(entry));
    const [, name = "", version = ""] = /^(@?[^@]+)@(.*)/.exec(id) ?? [];
    return { name, version, sources: [version, ...rest].filter(isRemote), checksums: checksumsIn(rest.join(" ")) };
  });
}

/** Cargo, Poetry, uv and PDM, and Python's own pylock.toml. */
function readTomlLock(text: string): Locked[] {
  const data = tableAt(parseToml(text));
  return listAt(data.package ?? data.packages).map((entry) => {
    const { name, version, checksum, description: _prose, ...rest } = tableAt(entry);
    const written = JSON.stringify(rest);
    const checksums = [...checksumsIn(written), ...texts(checksum).map((sum) => `sha256:${sum}`)];
    return { name: String(name), version: String(version), sources: addressesIn(written), checksums };
  });
}

function readPipfileLock(text: string): Locked[] {
  const { _meta, ...groups } = tableAt(JSON.parse(text));
  const indexes = { name: "an index", version: "", sources: addressesIn(JSON.stringify(_meta ?? {})), checksums: [] };
  const packages = Object.values(groups).flatMap((group) => Object.entries(tableAt(group)));
  return [indexes, ...packages.map(([name, entry]) => describe(name, tableAt(entry)))];
}

function readComposerLock(text: string): Locked[] {
  const data = tableAt(JSON.parse(text));
  return [...listAt(data.packages), ...listAt(data["packages-dev"])].map((entry) => {
    const { name, version, source } = tableAt(entry);
    const host = addressesIn(JSON.stringify([source, tableAt(entry, "dist")])).map((url) =>
      url.replace(/(?<=\/\/[^/]+)\/.*/, ""),
    );
    return describe(String(name), { version, host });
  });
}

function describe(name: string, entry: Table): Locked {
  const written = JSON.stringify(entry);
  return { name, version: textAt(entry.version) ?? "", sources: addressesIn(written), checksums: checksumsIn(written) };
}

function readGoSum(text: string): Locked[] {
  return [...text.matchAll(/^(\S+) (\S+) (\S+)/gm)].map(([, name = "", version = "", checksum = ""]) => ({
    name,
    version,
    sources: [],
    checksums: [checksum],
  }));
}

/** One that names at most some registries, and no checksums. */
function readAddresses(text: string): Locked[] {
  const sources = [...fetchedIn(text), ...(text.match(/\bgit@\S+/g) ?? [])];
  return [{ name: "a package", version: "", sources, checksums: [] }];
}

export const LOCKFILES: [name: RegExp, read: (text: string) => Locked[]][] = [
  [/^(package-lock|npm-shrinkwrap)\.json$/, readNpmLock],
  [/^yarn\.lock$/, readYarnLock],
  [/^pnpm-lock\.yaml$/, readPnpmLock],
  [/^bun\.lock$/, readBunLock],
  [/^((Cargo|poetry|uv|pdm)\.lock|pylock(\..+)?\.toml)$/, readTomlLock],
  [/^Pipfile\.lock$/, readPipfileLock],
  [/^composer\.lock$/, readComposerLock],
  [/^go(\.work)?\.sum$/, readGoSum],
  [/\.lockfile$|^Gemfile\.lock$/, readAddresses],
];
