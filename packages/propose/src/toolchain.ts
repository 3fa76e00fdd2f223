import type { Project } from "./project.ts";

/** Where a project names a tool's version. The first that does wins. Go and rustup enforce their own files. */
const NAMED: Record<string, { tool: string; places: [file: string, version: RegExp][] }> = {
  node: {
    tool: "node",
    places: [
      [".nvmrc", /^\s*v?(\d+)/],
      [".node-version", /^\s*v?(\d+)/],
      [".tool-versions", /^node(?:js)?\s+(\d+)/m],
      ["mise.toml", /^node\s*=\s*["'](\d+)/m],
      ["package.json", /"volta"\s*:\s*\{[^}]*"node"\s*:\s*"(\d+)/],
      ["package.json", /"engines"\s*:\s*\{[^}]*"node"\s*:\s*"[>=^~v ]*([1-9]\d*)/],
    ],
  },
  pytest: {
    tool: "python",
    places: [
      [".python-version", /^\s*(\d+\.\d+)/],
      [".tool-versions", /^python\s+(\d+\.\d+)/m],
      ["mise.toml", /^python\s*=\s*["'](\d+\.\d+)/m],
      ["pyproject.toml", /^(?:requires-)?python\s*=\s*["'][>=^~ ]*(\d+\.\d+)/m],
    ],
  },
  maven: { tool: "java", places: [[".java-version", /^\s*(?:1\.)?(\d+)/]] },
  gradle: { tool: "java", places: [[".java-version", /^\s*(?:1\.)?(\d+)/]] },
};

/** The least version of each tool that the projects name, as the policy's `toolchain` takes it. */
export async function findToolchain(
  project: Project,
  found: { stack: string; folder: string }[],
): Promise<Record<string, string>> {
  const least = new Map<string, string>();
  for (const { stack, folder } of found) {
    const { tool = "", places = [] } = NAMED[stack] ?? {};
    const version = (await firstVersion(project.within(folder), places)) ?? (await firstVersion(project, places));
    const isHigher = version?.localeCompare(least.get(tool) ?? "", "en", { numeric: true }) === 1;
    if (version && isHigher) least.set(tool, version);
  }
  return Object.fromEntries([...least].map(([tool, version]) => [tool, `>=${version}`]));
}

async function firstVersion(project: Project, places: [string, RegExp][]): Promise<string | undefined> {
  for (const [file, pattern] of places) {
    const version = pattern.exec(await project.read(file))?.[1];
    if (version) return version;
  }
  return undefined;
}
