import { join } from "node:path";
import { expect, test } from "vitest";
import { writeFiles } from "../../../../test/support/scratch.ts";
import { layer, setUp } from "../testing/set-up.ts";

const script = (body) => ({ script: `#!/bin/sh\n${body}\n` });
const SECRETS = {
  ".ssh/id_ed25519": "SECRET",
  ".npmrc": "//registry.example/:_authToken=SECRET",
  ".local/share/keyrings/login": "SECRET",
  ".cargo/credentials.toml": "SECRET",
  ".nvm/versions/node/v20/etc/npmrc": "_auth=SECRET",
  "conda/.condarc": "SECRET",
  "project/.env": "SECRET",
  "notes.txt": "SECRET",
};
const TOOLS = {
  ".nvm/versions/node/v20/bin/from-nvm": { link: "../lib/node_modules/tool/cli" },
  ".nvm/versions/node/v20/lib/node_modules/tool/cli": script("echo nvm"),
  ".pyenv/shims/from-pyenv": script('exec "$PYENV_ROOT/versions/$(cat "$PYENV_ROOT/version")/bin/python"'),
  ".pyenv/version": "3.12",
  ".pyenv/versions/3.12/bin/python": script("echo pyenv"),
  ".cargo/bin/rustup": script('cat "$RUSTUP_HOME/settings.toml"'),
  ".rustup/settings.toml": "rustup\n",
  ".local/bin/from-pipx": { link: "../share/pipx/tool/bin/tool" },
  ".local/share/pipx/tool/bin/tool": script('exec "$(dirname "$(readlink -f "$0")")/python"'),
  ".local/share/pipx/tool/bin/python": { link: "../../../../../conda/bin/python" },
  "conda/bin/python": script('cat "$(dirname "$(readlink -f "$0")")/../ssl/name"'),
  "conda/conda-meta/history": "",
  "conda/ssl/name": "pipx\n",
  "bin/from-project": { link: "../project/run.sh" },
  "project/run.sh": script("echo project"),
  "project/bin/from-bin": script("echo bin"),
  "project/node_modules/.bin/from-npm": { link: "../runner/cli" },
  "project/node_modules/runner/cli": script("echo npm"),
};
const FOLDERS = [".nvm/versions/node/v20/bin", ".pyenv/shims", ".cargo/bin", ".local/bin", "bin", "project/bin"];

function envOf(home, folders) {
  const PATH = [...folders.map((folder) => join(home, folder)), ".", "", "/usr/bin", "/bin"].join(":");
  return { HOME: home, PATH: `${PATH}:${process.env.PATH}`, PYENV_ROOT: "", RUSTUP_HOME: "", COREPACK_HOME: "" };
}

test("the programs on PATH work inside, and nothing else of the home comes with them", async () => {
  const home = layer({ ...SECRETS, ...TOOLS });
  const { say } = await setUp({ env: envOf(home, [...FOLDERS, "project/node_modules/.bin", ".", ".local"]) });
  expect(await say("from-nvm; from-pyenv; rustup; from-pipx; from-project; from-bin; from-npm")).toBe(
    "nvm\npyenv\nrustup\npipx\nproject\nbin\nnpm",
  );
  for (const network of [false, true]) expect(await say(`grep -rl SECRET ${home} ~; true`, { network })).toBe("");
  expect(await say("echo $PATH")).not.toMatch(/(^|:)\.?(:|$)/);
});

test("a mounted home has its usual secrets covered, unless the operator names the very file", async () => {
  const home = layer(SECRETS);
  const covered = await setUp({ env: { HOME: home, VETO_SANDBOX_MOUNTS: home } });
  expect(await covered.say(`cd ${home}; grep -rl SECRET .ssh .npmrc .cargo notes.txt`)).toBe("notes.txt");
  const named = await setUp({ env: { HOME: home, VETO_SANDBOX_MOUNTS: join(home, ".npmrc") } });
  expect(await named.say(`cat ${home}/.npmrc`)).toContain("SECRET");
});

test("the package managers that corepack has fetched are there, and it can add others", async () => {
  const cache = ".cache/node/corepack";
  const home = layer({ [`${cache}/v1/pnpm/9.0.0/bin/pnpm.cjs`]: "pnpm ", [`${cache}/lastKnownGood.json`]: "{}" });
  const { say } = await setUp({ env: { ...envOf(home, []), XDG_CACHE_HOME: "" } });
  const check = `cd ~/${cache}; mkdir v1/pnpm/10.0.0 && cat v1/pnpm/9.0.0/bin/pnpm.cjs lastKnownGood.json`;
  expect(await say(check)).toBe("pnpm {}");
});

test("the toolchain's digest changes with a program or a chosen version, and with nothing else", async () => {
  const home = layer(TOOLS);
  const digest = async (more) => {
    const env = { ...envOf(home, FOLDERS), ...more };
    return (await setUp({ env })).driver.toolchain;
  };
  const first = await digest();
  expect(await digest({ UNRELATED: "1" })).toBe(first);
  const digests = [first, await digest({ PYENV_VERSION: "3.9" })];
  for (const edit of [{ "project/run.sh": script("echo upgraded") }, { ".pyenv/version": "3.13.1" }]) {
    writeFiles(home, edit);
    digests.push(await digest());
  }
  expect(new Set(digests).size).toBe(4);
});
