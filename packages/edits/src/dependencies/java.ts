import { parse as parseToml } from "smol-toml";
import { withoutMarkupComments, withoutSlashComments } from "../meaning.ts";
import { addressesIn, type Manifest, tableAt, textAt, without } from "./manifest.ts";

const elements = (names: string): RegExp => new RegExp(`<(${names})(?:\\s[^>]*)?>[^]*?(?:</\\1>|$)`, "g");
const valueIn = (xml: string, name: string): string => new RegExp(`<${name}>([^<]*)`).exec(xml)?.[1]?.trim() ?? "";
const coordinates = (xml: string): string => `${valueIn(xml, "groupId")}:${valueIn(xml, "artifactId")}`;

const MANAGED = elements("dependencyManagement");
const DEPENDENCY = elements("dependency");
const REPOSITORY = elements("repository|pluginRepository");
const METADATA = elements(
  "description|licenses|developers|contributors|scm|issueManagement|organization|inceptionYear",
);
const RELEASE = /<((?:[\w.-]*[.-])?[vV]ersion|version\.[\w.-]+|revision)>[^<]*<\/\1>/g;

export function readPom(text: string): Manifest {
  const xml = withoutMarkupComments(text).replace(METADATA, "");
  const used = xml.replace(MANAGED, "").match(DEPENDENCY) ?? [];
  const rest = xml.replace(DEPENDENCY, "").replace(REPOSITORY, "").replace(RELEASE, "");
  return {
    name: coordinates(rest.replace(elements("parent"), (parent) => `<groupId>${valueIn(parent, "groupId")}</groupId>`)),
    dependencies: used.map((entry) => ({ name: coordinates(entry), isRuntime: valueIn(entry, "scope") !== "test" })),
    registries: (xml.match(REPOSITORY) ?? []).flatMap(addressesIn),
    rest: rest.replace(/<\/?(dependencies|dependencyManagement|repositories|pluginRepositories|properties)>|\s+/g, ""),
  };
}

const GRADLE_DEPENDENCY =
  /^(\w*(?:[iI]mplementation|[aA]pi|[cC]ompile(?:Only)?|[rR]untime(?:Only)?|[aA]nnotationProcessor)|kapt|ksp|classpath)[ (]+(?:(?:enforcedP|p)latform\()?(?:["']([\w.-]+:[\w.-]+)(?::[\w.+${}-]*)*["']|(libs\.[\w.]+))\)*$/;
const GRADLE_RELEASE = /(\b\w*[vV]ersion\b[ =(]*)["'][\w.+-]+["']/g;

/** It is a program, so only its plain declarations are read. Any other edit is one of code. */
export function readGradle(text: string): Manifest {
  const manifest: Manifest = { dependencies: [], rest: undefined };
  const [rest, registries]: [string[], string[]] = [[], []];
  for (const line of withoutSlashComments(text).split("\n")) {
    const [, scope, written, alias] = GRADLE_DEPENDENCY.exec(line) ?? [];
    if (scope) manifest.dependencies.push({ name: written ?? alias ?? "", isRuntime: !/test/i.test(scope) });
    else rest.push(line.replace(GRADLE_RELEASE, "$1"));
    if (/\b(maven|ivy|url|setUrl)\b/.test(line)) registries.push(...addressesIn(line));
  }
  return { ...manifest, registries, rest };
}

/** A library of the catalog counts once a build file uses it, but its alias may not come to mean another. */
export function readVersionCatalog(text: string): Manifest {
  const data = tableAt(parseToml(text));
  const entries = Object.entries({ ...tableAt(data, "libraries"), ...tableAt(data, "plugins") });
  const dependencies = entries.map(([alias, wanted]) => {
    const { module, id, group, name } = tableAt(wanted);
    const target = textAt(wanted)?.replace(/:[^:]*\d[^:]*$/, "") ?? textAt(module ?? id) ?? `${group}:${name}`;
    return { name: alias, isRuntime: false, standsFor: target };
  });
  return { dependencies, rest: without(data, /^(versions|libraries|plugins)$/) };
}

export function readGradleProperties(text: string): Manifest {
  const lines = text.split("\n").filter((line) => !/^\s*(#|$|[\w.]*version\s*=\s*\d[\w.+-]*\s*$)/i.test(line));
  return { dependencies: [], rest: lines };
}
