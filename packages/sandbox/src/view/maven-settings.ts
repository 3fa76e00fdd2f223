// Maven's settings hold both its mirrors and their passwords. A command gets a copy with only the former.
import { dirname, join } from "node:path";
import { findProgram } from "@veto/installation";
import sax from "sax";
import { orUndefined, textOf } from "../if-present.ts";
import { realPathOf } from "./layout.ts";
import { withoutCredentials } from "./network.ts";
import { expand } from "./npmrc.ts";

/** Maven refuses an empty file, so this covers the installation's own. */
export const NO_MAVEN_SETTINGS = "<settings/>\n";

const REPOSITORY = "(repositories/repository|pluginRepositories/pluginRepository)";
const KEPT = new RegExp(
  `^(${[
    "mirrors/mirror/(id|url|mirrorOf|layout|mirrorOfLayouts|blocked)",
    "proxies/proxy/(id|active|protocol|host|port|nonProxyHosts)",
    "profiles/profile/(id|activation/(activeByDefault|jdk))",
    `profiles/profile/${REPOSITORY}/(id|url|layout|(releases|snapshots)/(enabled|updatePolicy|checksumPolicy))`,
    "activeProfiles/activeProfile",
    "pluginGroups/pluginGroup",
  ].join("|")})$`,
);

/** The user's settings and the installation's as one file. Of two mirrors that match, Maven takes the first. */
export function mavenSettings(env: NodeJS.ProcessEnv, home: string): string | undefined {
  const mvn = realPathOf(findProgram("mvn", env) ?? "");
  const files = [join(home, ".m2/settings.xml"), ...(mvn ? [join(dirname(mvn), "../conf/settings.xml")] : [])];
  const lists = new Map<string, string>();
  for (const file of files) {
    for (const [name, xml] of orUndefined(() => keptOf(textOf(file), env)) ?? []) {
      lists.set(name, (lists.get(name) ?? "") + xml);
    }
  }
  if (lists.size === 0) return undefined;
  return `<settings>${[...lists].map(([name, xml]) => `<${name}>${xml}</${name}>`).join("")}</settings>\n`;
}

/** What is kept of each list below the root. Throws if the text is not XML. */
function keptOf(text: string, env: NodeJS.ProcessEnv): [name: string, xml: string][] {
  const lists: [string, string][] = [];
  const open: { name: string; text: string; xml: string }[] = [];
  const parser = sax.parser(true);
  parser.onopentag = ({ name }) => open.push({ name, text: "", xml: "" });
  parser.ontext = parser.oncdata = (more) => {
    const element = open.at(-1);
    if (element) element.text += more;
  };
  parser.onclosetag = () => {
    const path = open.slice(1).map(({ name }) => name);
    const [element, parent] = [open.pop(), open.at(-1)];
    if (!element || !parent) return;
    const xml = KEPT.test(path.join("/")) ? escaped(element.name, element.text, env) : element.xml;
    if (xml === "") return;
    if (path.length === 1) lists.push([element.name, xml]);
    else parent.xml += `<${element.name}>${xml}</${element.name}>`;
  };
  parser.write(text.replace(/^\uFEFF/, "")).close();
  return lists;
}

function escaped(name: string, text: string, env: NodeJS.ProcessEnv): string {
  const value = expand(text.trim().replaceAll("${env.", "${"), env);
  return (name === "url" ? withoutCredentials(value) : value).replaceAll("&", "&amp;").replaceAll("<", "&lt;");
}
