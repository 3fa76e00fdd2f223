// A Gradle mirror is set by an init script, which is code and may hold a password. So a command gets a script that is
// written from Maven's mirror of Central.
import { join } from "node:path";
import { textOf } from "../if-present.ts";

const PROXY = /^\s*systemProp\.https?\.(proxyHost|proxyPort|nonProxyHosts)\s*[=:].*$/gm;

/** The proxy of Gradle's properties, without its login. Java does not read HTTPS_PROXY. */
export function gradleProperties(env: NodeJS.ProcessEnv, home: string): string | undefined {
  const text = textOf(join(env.GRADLE_USER_HOME || join(home, ".gradle"), "gradle.properties"));
  return text
    .match(PROXY)
    ?.map((line) => `${line.trim()}\n`)
    .join("");
}

/** `mavenSettings` is as `maven-settings.ts` writes it. */
export function gradleMirror(mavenSettings = ""): string | undefined {
  const mirror = mavenSettings.match(/<mirror>.*?<\/mirror>/gs)?.find((xml) => {
    const mirrored = valueIn(xml, "mirrorOf").split(/\s*,\s*/);
    return !mirrored.includes("!central") && ["*", "external:*", "central"].some((name) => mirrored.includes(name));
  });
  if (!mirror) return undefined;
  const url = valueIn(mirror, "url").replace(/['\\]/g, "\\$&");
  return `def mirror = { repositories ->
  repositories.withType(MavenArtifactRepository).all {
    if (!(it.url?.host ==~ /repo1?[.]maven[.].*org/)) return
    it.url = '${url}'
    it.allowInsecureProtocol = true
  }
}
beforeSettings { [it.pluginManagement, it.dependencyResolutionManagement].each { mirror(it.repositories) } }
allprojects { [buildscript, project].each { mirror(it.repositories) } }
`;
}

function valueIn(xml: string, name: string): string {
  const text = new RegExp(`<${name}>([^<]*)`).exec(xml)?.[1] ?? "";
  return text.replaceAll("&lt;", "<").replaceAll("&amp;", "&");
}
