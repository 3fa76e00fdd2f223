import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { createRepository } from "../support/repository.ts";
import { scratchFolder, writeFiles } from "../support/scratch.ts";
import { copyCheckout, ROOT, run, SHELL_ENV, sharedFolder } from "./checkout.ts";

const INSTALL_MS = 900_000;
const folder = sharedFolder();
const checkout = join(folder, "checkout");

const PROGRAM = `
import { type Manifest, VetoClient } from "veto";

export async function outcomeOf(id: string): Promise<Manifest["outcome"]> {
  const client = new VetoClient({ url: "http://127.0.0.1:7380", token: "token" });
  const manifest = await client.wait(id);
  // @ts-expect-error Fails if the types have decayed to any.
  manifest.outcome satisfies "maybe";
  return manifest.outcome;
}

console.log(typeof VetoClient.prototype.submit);
`;

let tarball: Promise<string> | undefined;
async function packed() {
  tarball ??= run(checkout, ["npm", "pack", "--silent", "--pack-destination", folder]);
  return join(folder, (await tarball).trim());
}

function change() {
  const repository = createRepository({ answer: "41\n" });
  const head = repository.branch("fix", { answer: "42\n" });
  const policy = { test: { run: "grep 42 answer" } };
  const cwd = scratchFolder();
  writeFiles(cwd, { "task.json": JSON.stringify({ kind: "commit", repo: repository.path, head, policy }) });
  return { cwd, env: { VETO_DATA: join(cwd, "data") } };
}

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return String(port);
}

beforeAll(() => copyCheckout(checkout));

describe.each([
  { from: "npm pack", scope: "local", source: packed },
  { from: "npm pack", scope: "global", source: packed },
  { from: "git", scope: "local", source: () => `git+file://${checkout}` },
  { from: "git", scope: "global", source: () => `git+file://${checkout}` },
])("a $scope install from $from", ({ from, scope, source }) => {
  const home = join(folder, `${scope} ${from}`);
  const isLocal = scope === "local";
  const veto = join(home, isLocal ? "node_modules/.bin/veto" : "bin/veto");

  beforeAll(async () => {
    writeFiles(home, { "package.json": '{"type": "module"}' });
    await run(home, ["npm", "install", ...(isLocal ? [] : ["--global", "--prefix", home]), await source()]);
  }, INSTALL_MS);

  test("reviews a change in the sandbox", async () => {
    const { cwd, env } = change();
    const manifest = JSON.parse(await run(cwd, [veto, "review", "task.json", "--json"], env));
    expect(manifest).toMatchObject({ outcome: "passed", run: { sandbox: "bubblewrap" } });
  });

  test("starts a fleet that serves its page and reviews a change", async () => {
    const { cwd, env } = change();
    const port = await freePort();
    const url = `http://127.0.0.1:${port}`;
    const fleet = spawn(veto, ["up", "--port", port], { cwd, env: { ...SHELL_ENV, ...env }, stdio: "ignore" });
    const exit = once(fleet, "exit");
    const stop = () => {
      fleet.kill();
      return exit;
    };
    onTestFinished(stop);
    await expect.poll(async () => (await fetch(`${url}/readyz`)).status).toBe(200);
    expect(await (await fetch(url)).text()).toContain("<html");
    const printed = await run(cwd, [veto, "submit", "task.json", "--wait", "--json"], { ...env, VETO_URL: url });
    expect(JSON.parse(printed)).toMatchObject({ outcome: "passed", status: "complete" });
    expect(await stop()).toEqual([0, null]);
  });

  test("carries the schemas, and the licences of what it bundles", () => {
    const read = (path) => readFileSync(join(home, isLocal ? "." : "lib", "node_modules/veto", path), "utf8");
    expect(JSON.parse(read("schemas/task.schema.json"))).toHaveProperty("$schema");
    for (const name of ["commander", "bullmq", "preact"]) {
      expect(read("dist/THIRD-PARTY-LICENSES.txt")).toMatch(
        new RegExp(`^${name} \\S+ \\(MIT\\)\\n\\n[^]{0,200}Copyright`, "m"),
      );
    }
  });

  if (isLocal) {
    test("gives a program the client, with types that hold under strict checks", async () => {
      const compilerOptions = { strict: true, module: "nodenext", target: "es2022", skipLibCheck: false };
      writeFiles(home, { "main.ts": PROGRAM, "tsconfig.json": JSON.stringify({ compilerOptions }) });
      await run(home, [join(ROOT, "node_modules/.bin/tsc")]);
      expect(await run(home, [process.execPath, "main.js"])).toBe("function\n");
    });
  }
});
