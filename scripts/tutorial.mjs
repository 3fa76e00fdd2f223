// Opens the shell that docs/tutorial.md is followed in: a scratch folder, beside a Gitea with one repository.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { freePort, withoutVetoSettings } from "./demo/fleet.mjs";
import { PASSWORD, startGitea } from "./demo/gitea.mjs";
import { GITEA, installPrograms } from "./setup/programs.mjs";
import { createShop } from "./tutorial/shop.mjs";

const COMMANDS = { veto: "../dist/veto.js", practice: "tutorial/practice.mjs" };
// Whatever the reader left running in the background ends with the shell.
const BASHRC = `PS1='tutorial \\W$ '\ntrap 'kill $(jobs -p) 2>/dev/null; wait' EXIT\n`;

const folder = realpathSync(mkdtempSync(join(tmpdir(), "veto-tutorial-")));
let gitea;
let shell;
let isInterrupted = false;
for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) {
  process.on(name, () => {
    isInterrupted = true;
    shell?.kill("SIGHUP");
  });
}

try {
  installPrograms([GITEA]);
  console.log("Starting Gitea…");
  gitea = await startGitea(join(folder, "gitea"));
  const tokens = await createShop(gitea);
  if (!isInterrupted) await runShell(tokens);
} catch (error) {
  console.error(`The tutorial could not start: ${error.message}`);
  process.exitCode = 1;
} finally {
  await gitea?.stop();
  rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
}

async function runShell(tokens) {
  const [bin, work, bashrc, gitconfig] = ["bin", "work", "bashrc", "gitconfig"].map((name) => join(folder, name));
  for (const path of [bin, work]) mkdirSync(path);
  for (const [name, script] of Object.entries(COMMANDS)) {
    symlinkSync(fileURLToPath(new URL(script, import.meta.url)), join(bin, name));
  }
  writeFileSync(join(work, "veto.token"), tokens.veto);
  writeFileSync(bashrc, BASHRC);
  writeFileSync(
    gitconfig,
    `[user]\nname = agent\nemail = agent@veto.invalid\n[credential "${gitea.url}"]\nusername = agent\nhelper = "!f() { echo password=${tokens.agent}; }; f"\n`,
  );
  const env = {
    ...withoutVetoSettings(process.env),
    PATH: `${bin}:${process.env.PATH}`,
    HISTFILE: join(folder, "history"),
    GIT_CONFIG_GLOBAL: gitconfig,
    VETO_DATA: join(folder, "data"),
    GITEA: gitea.url,
    PORT: String(await freePort()),
    PRACTICE_TOKENS: JSON.stringify(tokens),
  };
  console.log(`Gitea is at ${gitea.url}/owner/shop. Sign in as maintainer or agent, with the password ${PASSWORD}.`);
  console.log("Follow docs/tutorial.md in this shell. `exit` stops everything and removes its files.");
  const editing = process.stdin.isTTY ? [] : ["--noediting"];
  shell = spawn("bash", ["--rcfile", bashrc, ...editing, "-i"], { cwd: work, env, stdio: "inherit" });
  await once(shell, "exit");
}
