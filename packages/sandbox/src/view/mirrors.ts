import { cargoSettings } from "./cargo-settings.ts";
import { gradleMirror, gradleProperties } from "./gradle-settings.ts";
import { mavenSettings } from "./maven-settings.ts";

/** Cargo reads the settings of every folder above the tree, so its file is mounted there, whatever CARGO_HOME is. */
export const CARGO_SETTINGS = "cargo.toml";
export const MAVEN_SETTINGS = "home/.m2/settings.xml";
export const GRADLE_PROPERTIES = "home/.gradle/gradle.properties";
export const YARN_SETTINGS = "home/.yarnrc.yml";

/** The worker's mirrors and proxies without their credentials, as files by their paths among a command's private folders. */
export function mirrorFiles(env: NodeJS.ProcessEnv, home: string, npmRegistry?: string): Record<string, string> {
  const maven = mavenSettings(env, home);
  const files = {
    [MAVEN_SETTINGS]: maven,
    "home/.gradle/init.d/mirror.gradle": gradleMirror(maven),
    [GRADLE_PROPERTIES]: gradleProperties(env, home),
    // Yarn 2 reads no npmrc. A variable would outrank the project's own registry, and this file does not.
    [YARN_SETTINGS]: npmRegistry && `npmRegistryServer: ${JSON.stringify(npmRegistry)}\n`,
    [CARGO_SETTINGS]: cargoSettings(env, home),
  };
  return Object.fromEntries(Object.entries(files).flatMap(([path, text]) => (text ? [[path, text]] : [])));
}
