import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { findProgram } from "@veto/installation";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

export function read(path) {
  return readFileSync(join(ROOT, path), "utf8");
}

export function program(name) {
  const path = findProgram(name);
  if (!path) throw new Error(`these tests need ${name}: run npm run setup`);
  return path;
}

/** Runs a program to its end, whatever its exit code. */
export function run(name, args, { input = "", ...options } = {}) {
  const path = name.includes("/") ? name : program(name);
  return new Promise((resolve) => {
    const child = execFile(path, args, { cwd: ROOT, maxBuffer: 2 ** 26, ...options }, (error, stdout, stderr) =>
      resolve({ code: error ? error.code : 0, stdout, stderr }),
    );
    child.stdin.on("error", () => {}).end(input);
  });
}

/** The fenced blocks of one language in a page of the docs. */
export function blocksOf(page, language) {
  return [...read(page).matchAll(new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\`$`, "gms"))].map(([, block]) => block);
}
