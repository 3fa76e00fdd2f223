import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const HEADING = "Veto's bundles hold code from the packages below, or from some of them. Their licences follow.";

/** Gathers the notices of all that the workspaces depend on at run time, in Node or in the browser. */
export function writeLicences(file) {
  const { packages } = JSON.parse(readFileSync("package-lock.json", "utf8"));
  const notices = Object.entries(packages)
    .filter(([path, { dev, link }]) => path.includes("node_modules/") && !dev && !link && existsSync(path))
    .map(([path, { version, license = "see below" }]) => {
      const texts = readdirSync(path, { withFileTypes: true })
        .filter((entry) => entry.isFile() && /^(licen[sc]e|copying|notice)/i.test(entry.name))
        .map((entry) => readFileSync(join(path, entry.name), "utf8").trim());
      return [`${path.split("node_modules/").at(-1)} ${version} (${license})`, ...texts].join("\n\n");
    });
  writeFileSync(file, `${[HEADING, ...new Set(notices)].join(`\n\n${"-".repeat(80)}\n\n`)}\n`);
}
