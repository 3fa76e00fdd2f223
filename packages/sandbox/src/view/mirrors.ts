import { cargoSettings } from "./cargo-settings.ts";
import { gradleMirror, gradleProperties } from "./gradle-settings.ts";
import { mavenSettings } from "./maven-settings.ts";

/** Cargo reads the settings of every folder above the tree, so its file is mounted there, whatever CARGO_HOME is. */
export const CARGO_SETTINGS = "cargo.toml";

/** The worker's mirrors and proxies without their credentials, as files by their paths among a command's private folders. */
export function mirrorFiles(env: NodeJS.ProcessEnv, home: string, npmRegistry?: string): Record<string, string> {
  const maven = mavenSettings(env, home);
  const files = {
    "home/.m2/settings.xml": maven,
    "home/.gradle/init.d/mirror.gradle": gradleMirror(maven),
    "home/.gradle/gradle.properties": gradleProperties(env, home),
    // Yarn 2 reads no npmrc. A variable would outrank the project's own registry, and this file does not.
    "home/.yarnrc.yml": npmRegistry && `npmRegistryServer: ${JSON.stringify(npmRegistry)}\n`,
    [CARGO_SETTINGS]: cargoSettings(env, home),
  };
  return Object.fromEntries(Object.entries(files).flatMap(([path, text]) => (text ? [[path, text]] : [])));
}
