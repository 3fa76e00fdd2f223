import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { findProgram } from "@veto/installation";
import { expect, test } from "vitest";
import { scratchFolder, writeFiles } from "../support/scratch.ts";
import { ROOT } from "./checkout.ts";

const script = (body) => ({ script: `#!/bin/sh\nPATH=/usr/bin:/bin\ncd "\${0%/*}"\n${body}\n` });
const note = 'echo "$(basename "$0") $*" >> calls';
const PRESENT = script("");
// Stand-ins for the installers, which make the files that the real ones would.
const MICROMAMBA = script(
  `${note}; mkdir -p "$4/bin"; cd "$4/bin"; install -m 755 /dev/null bwrap; cp bwrap redis-server; cp bwrap redis-cli`,
);
const APT = script(`${note}; [ "$1" = update ] || for name in bwrap redis-cli redis-check-rdb; do cp git $name; done`);
const SUDO = script('shift; exec ./"$@"');

/** Runs the part of setup that gets programs, on a machine that has only `programs`. */
function machineWith(programs) {
  const [bin, tools] = [scratchFolder(), scratchFolder()];
  writeFiles(bin, { git: PRESENT, unshare: PRESENT, nsenter: PRESENT, strace: PRESENT, ...programs });
  const env = { PATH: bin, VETO_TOOLS: tools };
  const code = 'import * as setup from "./scripts/setup/programs.mjs"; setup.installPrograms(setup.TO_RUN)';
  return {
    setUp: () => spawnSync(process.execPath, ["--input-type=module", "-e", code], { cwd: ROOT, env, encoding: "utf8" }),
    found: () => ["redis-server", "bwrap"].map((name) => findProgram(name, env)),
    calls: () => (existsSync(join(bin, "calls")) ? readFileSync(join(bin, "calls"), "utf8").trim().split("\n") : []),
    bin,
    tools,
  };
}

test("what is missing comes from conda-forge, to where Veto looks for it, and only once", () => {
  const { setUp, found, calls, tools } = machineWith({ micromamba: MICROMAMBA, "apt-get": APT, sudo: SUDO });
  expect([setUp().status, setUp().status]).toEqual([0, 0]);
  expect(found()).toEqual([join(tools, "bin/redis-server"), join(tools, "bin/bwrap")]);
  expect(calls()).toEqual([expect.stringMatching(/conda-forge redis-server$/), expect.stringMatching(/bubblewrap$/)]);
});

test("apt steps in where conda-forge fails, and installs no system service", () => {
  const { setUp, found, calls, bin, tools } = machineWith({ micromamba: script("exit 1"), "apt-get": APT, sudo: SUDO });
  expect(setUp().status).toBe(0);
  expect(found()).toEqual([join(tools, "bin/redis-server"), join(bin, "bwrap")]);
  expect(calls().at(-1)).toMatch(/^apt-get install .* redis-tools bubblewrap$/);
});

test("with no installer, setup fails and prints the one command to run", () => {
  const { status, stderr } = machineWith({ bwrap: PRESENT }).setUp();
  expect(status).toBe(1);
  expect(stderr).toContain("\n  sudo apt-get install --no-install-recommends redis-tools\n");
});
