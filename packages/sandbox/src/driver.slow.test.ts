import { existsSync, readdirSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { findProgram } from "@veto/installation";
import { expect, onTestFinished, test } from "vitest";
import { layer, setUp } from "./testing/set-up.ts";

/** The environment of a worker whose bwrap is this script. */
const withBwrap = (body) => ({ PATH: `${layer({ bwrap: { script: `#!/bin/sh\n${body}\n` } })}:${process.env.PATH}` });

test("a missing bwrap is named, with the way to get it", async () => {
  await expect(setUp({ env: { PATH: layer(), VETO_TOOLS: layer() } })).rejects.toMatchObject({
    code: "sandbox_unavailable",
    message: expect.stringMatching(/not installed.*npm run setup/),
  });
});

test.each([
  ["No permissions to create new namespace", /Allow user namespaces/],
  ["setting up uid map: Permission denied", /AppArmor/],
  ["Can not mount proc on /newroot/proc: Operation not permitted", /procMount: Unmasked/],
  ["something new", /something new$/],
])("a bwrap that says '%s' is refused with the cause and its fix", async (words, fix) => {
  const error = await setUp({ env: withBwrap(`echo 'bwrap: ${words}' >&2; exit 1`) }).catch((thrown) => thrown);
  expect(error).toMatchObject({ code: "sandbox_unavailable", message: expect.stringContaining(words) });
  expect(error.message).toMatch(fix);
});

test("a bwrap that exits with 0 and runs nothing passes nothing", async () => {
  await expect(setUp({ env: withBwrap("exit 0") })).rejects.toThrow("the sandbox did not start");
});

const lacking = (option) => `case " $* " in *" ${option} "*) exit 1;; esac; exec ${findProgram("bwrap")} "$@"`;

test.each(["--overlay", "--disable-userns"])("a bwrap that lacks %s still gets overlays", async (option) => {
  const lower = join(layer({ "odd,name:/a": "lower", "odd,name:/b": "lower" }), "odd,name:");
  const { driver, open } = await setUp({ env: withBwrap(lacking(option)) });
  const layers = [lower, layer({ a: "upper" })];
  const { say, sandbox } = await open(layers);
  const loopback = await driver.openLoopback();
  onTestFinished(() => loopback.close());
  expect(await say("stat -fc %T .; cat a; rm b; echo >c", { loopback })).toBe("overlayfs\nupper");
  expect(await sandbox.find("*")).toEqual(["a", "c"]);
  const kept = join(layer(), "kept");
  await sandbox.keep(kept);
  expect(await (await open([...layers, kept])).say("echo *")).toBe("a c");
  expect(readdirSync(lower)).toEqual(["a", "b"]);
});

test("where no overlay can be mounted, trees are copied", async () => {
  const { PATH } = withBwrap(lacking("--overlay"));
  const env = { PATH: `${layer({ mount: { script: "#!/bin/sh\nexit 32\n" } })}:${PATH}` };
  const { driver, say } = await setUp({ env, files: { a: "copied" } });
  expect(driver).toMatchObject({ kind: "bubblewrap", overlays: false });
  expect(await say("cat a")).toBe("copied");
});

test("a folder is swept once its owner's pid is another's, or its owner elsewhere has long been silent", async () => {
  const { scratch: used } = await setUp();
  const reused = readdirSync(used)[0].replace(/-\d+-(\w+)$/, "-1-$1");
  const names = [reused, "box-00000000-1-1-silent", "box-00000000-1-1-recent", "not-ours"];
  const scratch = layer(Object.fromEntries(names.map((name) => [`${name}/file`, ""])));
  for (const name of [names[1], names[3]]) utimesSync(join(scratch, name), 0, 0);
  await setUp({ scratch });
  expect(names.filter((name) => existsSync(join(scratch, name)))).toEqual(["box-00000000-1-1-recent", "not-ours"]);
});
