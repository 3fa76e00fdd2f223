// What the gateway adds to a cold install from this machine's npm registry.
import { execFile } from "node:child_process";
import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { change, createRepository, sh } from "./review.mjs";

const VETO = fileURLToPath(new URL("../dist/veto.js", import.meta.url));
const PACKAGE = "mocha@11.1.0";
const ROUNDS = 7;
const POLICY = {
  bootstrap: { run: "npm ci --no-audit --no-fund", inputs: ["package.json", "package-lock.json"], network: true },
  test: { run: "true" },
};

export default async function measure() {
  const folder = await mkdtemp(join(tmpdir(), "veto-bench-"));
  try {
    const repo = join(folder, "repo");
    await mkdir(repo);
    await sh(repo, `echo {} > package.json; npm install --package-lock-only --no-audit --no-fund ${PACKAGE}`);
    const base = await createRepository(repo, { "notes.js": "\n" });
    const task = join(folder, "task.json");
    const head = await change(repo, base, "notes.js", "note");
    await writeFile(task, JSON.stringify({ kind: "commit", repo, base, head, policy: POLICY }));

    const times = { direct: [], gateway: [] };
    for (let round = 0; round < ROUNDS; round++) {
      times.direct.push(await timeInstall(task, join(folder, `direct-${round}`), "--unsafe-no-sandbox"));
      times.gateway.push(await timeInstall(task, join(folder, `gateway-${round}`)));
    }
    const [direct, gateway] = Object.values(times).map((all) => all.sort((a, b) => a - b)[ROUNDS >> 1]);
    return [
      {
        work: `A cold \`npm ci\` of ${PACKAGE}, in the sandbox and through the gateway`,
        baseline: `the same on the worker's own network: ${direct} ms`,
        measured: `${(gateway / direct).toFixed(2)} times as long (${gateway} ms)`,
        reach: "at most 1.1 times",
        holds: gateway / direct <= 1.1,
      },
    ];
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** With a new data folder, so that nothing is cached. */
async function timeInstall(task, data, ...flags) {
  const options = { env: { ...process.env, VETO_DATA: data } };
  const review = promisify(execFile)(process.execPath, [VETO, "review", task, "--json", ...flags], options);
  const { stdout, stderr } = await review.catch((error) => error);
  const install = JSON.parse(stdout || "{}").run?.commands.find(({ step }) => step === "bootstrap");
  if (install?.exit_code !== 0) throw new Error(`the install failed: ${stdout}${stderr}`);
  return install.duration_ms;
}
