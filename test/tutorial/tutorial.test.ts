// Types each `sh` block of docs/tutorial.md into the shell that its first block opens, and compares what comes back
// with the `text` block after it.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { ROOT, read } from "../infra/programs.ts";
import { scratchFolder } from "../support/scratch.ts";

const STEP = /^```sh\n(?<commands>.*?)^```\n(?:\n```text\n(?<shown>.*?)^```$)?/gms;
const END = "[end of the block]";

/** In the page, `…` stands for any text, and lines may be left out only there. */
function patternOf(shown) {
  const literals = shown.trimEnd().split(/\s*…\s*/);
  return new RegExp(literals.map((text) => text.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&")).join("[^]*"));
}

const exitCodesIn = (text, pattern) => Array.from(text.matchAll(pattern), ([, code]) => code);

test("the tutorial's commands work as written, and print what it shows", { timeout: 600_000 }, async () => {
  const page = read("docs/tutorial.md");
  const [first, ...steps] = Array.from(page.matchAll(STEP), ({ groups }) => groups);
  const last = steps.pop();
  expect(steps.filter(({ shown }) => shown)).toHaveLength(page.match(/^```text$/gm).length);

  const temporary = scratchFolder();
  // With a session of its own, the interactive shell cannot take over the terminal of whoever runs the tests.
  const options = { cwd: ROOT, env: { ...process.env, TMPDIR: temporary, NO_COLOR: "1" }, detached: true };
  const shell = spawn("sh", ["-c", `exec 2>&1\n${first.commands}`], options);
  let [output, hasEnded] = ["", false];
  shell.stdout.setEncoding("utf8").on("data", (text) => (output += text));
  const ended = once(shell, "close").finally(() => (hasEnded = true));
  onTestFinished(() => (hasEnded || process.kill(-shell.pid, "SIGHUP")) && ended);

  async function type(commands) {
    output = "";
    shell.stdin.write(`${commands}echo "${END}"\n`);
    await expect.poll(() => hasEnded || output.includes(END), { timeout: 170_000 }).toBe(true);
    expect(hasEnded, output).toBe(false);
    return output;
  }

  await type(`PS1=; trap 'echo "[exit $?]"' ERR\n`);
  for (const { commands, shown } of steps) {
    const printed = await type(commands);
    const context = `${commands}\n${printed}`;
    expect(exitCodesIn(printed, /\[exit (\d+)\]/g), context).toEqual(exitCodesIn(commands, /# exits with (\d+)/g));
    if (shown) expect(printed, context).toMatch(patternOf(shown));
  }

  shell.stdin.write(last.commands);
  expect(await ended).toEqual([0, null]);
  expect(readdirSync(temporary).filter((name) => name.startsWith("veto"))).toEqual([]);
});
