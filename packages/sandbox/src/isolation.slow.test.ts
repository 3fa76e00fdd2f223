import { once } from "node:events";
import { chmodSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { constants } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { layer, setUp } from "./testing/set-up.ts";
import { workerHome } from "./testing/workers.ts";

const visible = (...paths) => `for p in ${paths.join(" ")}; do [ -s "$p" ] && echo "$p"; done; true`;

test("a command sees none of the host's files, variables or processes", async () => {
  const outside = layer({ secret: "s" });
  const { say, scratch } = await setUp({ env: { WORKER_SECRET: "s3cret" } });
  expect(await say(visible(join(outside, "secret"), scratch, "/etc/shadow", "/etc/ssh", "/sys", "/run"))).toBe("");
  expect(await say("env; cat /proc/[0-9]*/environ")).not.toContain("s3cret");
  expect(await say("cd /proc; echo [0-9]*")).toMatch(/^1 \d$/);
});

test("a command gets none of the descriptors that the worker has or inherited", async () => {
  const { finish, home } = workerHome();
  const withOpenFile = ["bash", "-c", 'exec "$@" 40>"$0"', join(home, "inherited")];
  const run = "for fd in /proc/$$/fd/*; do readlink $fd; done";
  const [, { log }] = await finish({ commands: [{ run }] }, withOpenFile);
  const open = log
    .trim()
    .split("\n")
    .filter((target) => target !== "/dev/null");
  expect(open).toEqual([expect.stringContaining("pipes-"), expect.stringContaining("pipes-")]);
});

test("a command is an ordinary user with no capabilities, whoever runs the worker", async () => {
  const { say, run } = await setUp();
  expect(await say("id -un; id -u; grep -E '^(CapEff|NoNewPrivs)' /proc/self/status")).toMatch(
    /^veto\n1000\nCapEff:\s+0+\nNoNewPrivs:\s+1$/,
  );
  expect(await say("command -v unshare")).toContain("unshare");
  expect((await run("unshare --user true")).exitCode).toBe(1);
});

test("a call that no test needs is refused as if the kernel lacked it", async () => {
  const { say } = await setUp();
  // io_uring_setup and fsopen have these numbers everywhere. The others are keyctl, bpf, perf_event_open and mount.
  const calls = [425, 430, ...(process.arch === "x64" ? [250, 321, 298, 165] : [219, 280, 241, 40])];
  const errors = await say(`perl -e 'for (${calls}) { syscall($_ + 0, -1, 0, 0, 0, 0); print $! + 0, " " }'`);
  expect(errors).toBe(calls.map(() => constants.errno.ENOSYS).join(" "));
  expect(await say("grep Seccomp: /proc/1/status")).toMatch(/2$/);
});

test.runIf(process.getuid() === 0).each([true, false])(
  "under root, a command owns its tree and nothing of root's (overlays: %s)",
  async (overlays) => {
    const shared = layer({ open: "o", closed: "c" });
    chmodSync(join(shared, "closed"), 0o640);
    const { say, sandbox } = await setUp({ files: { "a/old": "" }, env: { VETO_SANDBOX_MOUNTS: shared }, overlays });
    await sandbox.write("b/new", { bytes: Buffer.from(""), executable: false });
    await sandbox.remove("a/old");
    expect(await say("touch a/made b/new b/made; find . ~ /dev/shm ! -user veto; id -G")).toBe("1000");
    await sandbox.write("c/later", { bytes: Buffer.from(""), executable: false });
    expect(await say("find . ! -user veto; echo reopened > /dev/stderr")).toBe("reopened");
    expect(await say(`cat ${shared}/open ${shared}/closed 2>/dev/null; find /dev/null /usr/bin/env -user veto`)).toBe(
      "o",
    );
  },
);

test("only the tree, the home, /tmp and /dev/shm can be written, and only the tree lasts", async () => {
  const { say, sandbox } = await setUp();
  const writable =
    'for p in / /usr /etc /dev /veto /proc/sys/kernel/core_pattern; do [ -w $p ] && echo "$p"; done; true';
  expect(await say(writable)).toBe("");
  expect(await say("for p in . ~ /tmp /dev/shm; do echo x > $p/made; done; pwd")).toBe(sandbox.root);
  expect(await say(visible("made", "~/made", "/tmp/made", "/dev/shm/made"))).toBe("made");
});

test("a listed host is there only for a command that asks for the network", async () => {
  const server = createServer((_, response) => response.end("reached")).listen(0, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");
  const { say } = await setUp({ env: { VETO_BOOTSTRAP_HOSTS: `127.0.0.1:${server.address().port}` } });
  const get = `node -e 'http.get("http://127.0.0.1:${server.address().port}", { agent: false }, (r) => r.pipe(process.stdout)).on("error", (e) => console.log(e.code))'`;
  expect(await say(get)).toBe("ECONNREFUSED");
  expect(await say(get, { network: true })).toBe("reached");
  expect(await say("getent hosts localhost")).toContain("127.0.0.1");
});

test("the operator's variables and mounts are added, but a hidden folder stays hidden inside them", async () => {
  const shared = layer({ tool: "t", "data/keys/key": "k", token: "t" });
  const alias = join(layer({ link: { link: shared } }), "link");
  const { say, run } = await setUp({
    env: { VETO_SANDBOX_ENV: " ONE, TWO=2,UNSET,", ONE: "1", VETO_SANDBOX_MOUNTS: `${shared}/, ${alias}` },
    hidden: [join(shared, "data"), join(alias, "token"), join(shared, "absent")],
  });
  expect(await say("echo $ONE $TWO; env | grep -c UNSET; true")).toBe("1 2\n0");
  const paths = [shared, alias].flatMap((root) => ["tool", "data/keys/key", "token"].map((name) => join(root, name)));
  expect(await say(visible(...paths))).toBe(`${shared}/tool\n${alias}/tool`);
  expect((await run(`touch ${shared}/tool || touch ${shared}/data/new`)).exitCode).toBe(1);
});

test.each([
  [{ VETO_SANDBOX_MOUNTS: "relative" }, /VETO_SANDBOX_MOUNTS names relative/],
  [{ VETO_SANDBOX_MOUNTS: "/no/such/folder" }, /VETO_SANDBOX_MOUNTS names \/no\/such\/folder/],
  [{ VETO_SANDBOX_ENV: "A,B C" }, /entry 2 of VETO_SANDBOX_ENV/],
])("the setting %j is refused by name", async (env, message) => {
  await expect(setUp({ env })).rejects.toThrow(message);
});

test("a tree's own mounts are read-only", async () => {
  const objects = layer({ pack: "p" });
  const { open, base } = await setUp();
  const { say } = await open([base], { mounts: [{ source: objects, target: "/veto/objects" }] });
  expect(await say("cat /veto/objects/pack; (echo x > /veto/objects/pack) 2>/dev/null; true")).toBe("p");
  expect(readFileSync(join(objects, "pack"), "utf8")).toBe("p");
});

test("an alias leads to the tree, unless something else is at its place", async () => {
  const { open, base } = await setUp({ files: { here: "x" } });
  const leads = { [base]: true, "/srv/checkout": true, "/usr/src/app": false, "/tmp": false, "/veto": false };
  for (const [alias, works] of Object.entries(leads)) {
    const { say } = await open([base], { alias });
    expect(await say(visible(`${alias}/here`)), alias).toBe(works ? `${alias}/here` : "");
  }
});

test("with no sandbox, a command still gets a copy of the tree and none of the worker's variables", async () => {
  const { say, driver, sandbox, base } = await setUp({
    unsafe: true,
    files: { a: "1" },
    env: { WORKER_SECRET: "s" },
  });
  expect(driver).toMatchObject({ kind: "none", overlays: false });
  expect(await say('echo 2 > a; echo "$(pwd -P)$WORKER_SECRET"')).toBe(sandbox.root);
  expect(readFileSync(join(base, "a"), "utf8")).toBe("1");
});
