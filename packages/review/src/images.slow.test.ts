import { chmodSync, existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { busyboxLayer, registryForTest } from "../../../test/support/registry.ts";
import { scratchFolder, writeFiles } from "../../../test/support/scratch.ts";
import { BREAKING, commandsOf, createChange, createFixture, verdictOf } from "./testing/fixture.ts";

const UNAVAILABLE = ["inconclusive", "image_unavailable"];
const taskIn = (image, run, more) => ({ ...createChange().task, policy: { image, test: { run }, ...more } });
const rootIn = (cacheFolder) => {
  const images = join(cacheFolder, "v1/default", "0".repeat(32), "images");
  return join(images, readdirSync(images)[0], "content/root");
};

test("a review runs in the layers that an index has for this machine, and names the tag's digest", async () => {
  const registry = await registryForTest();
  const lower = {
    ...busyboxLayer(),
    "opt/gone": "",
    "opt/kept": "",
    "srv/old": "",
    "usr/bin/tool": { script: "echo 1.0" },
  };
  const upper = { "opt/.wh.gone": "", "srv/.wh..wh..opq": "", "srv/new": "", "opt/bin/tool": { script: "echo 2.5.1" } };
  const Env = ["PATH=/opt/bin:/bin", "GREETING=a b=c", "TZ=Asia/Tokyo", "HOME=/root"];
  const own = await registry.push("team/ci:own", [lower, upper], { config: { Env, Volumes: { "/data": {} } } });
  const other = await registry.push("team/ci:other", [{ "bin/sh": "" }], { architecture: "s390x" });
  const index = await registry.pushIndex("team/ci:1", [other, own]);
  const { review, log, lookups } = createFixture();
  const run = `echo /opt/* /srv/* "$GREETING" $TZ $(id -un) $(cat built); touch ~/a /tmp/a /run/a /var/tmp/a /data/a
    touch /opt/a /a; test ! -e /usr/bin/git && grep -qx 42 answer`;
  const more = { env: { TZ: "UTC" }, toolchain: { tool: 2 }, bootstrap: { run: "tool > built", network: true } };

  const manifest = await review(taskIn(index.tagged, run, more));
  expect(verdictOf(manifest)).toEqual(["passed"]);
  expect(manifest.run).toMatchObject({ image: index.pinned, toolchain: { tool: "2.5.1" } });
  expect(log(manifest).split("\n")).toEqual([
    "/opt/bin /opt/kept /srv/new a b=c UTC veto 2.5.1",
    "touch: /opt/a: Read-only file system",
    "touch: /a: Read-only file system",
    "",
  ]);

  // Another repository shares the files, and so needs no registry.
  await registry.stop();
  const broken = { ...createChange(BREAKING).task, policy: { image: index.pinned, test: { run, rerun_s: 0.001 } } };
  expect(verdictOf(await review(broken))).toEqual(["rejected", "tests_failed"]);
  expect(lookups.filter((lookup) => lookup.startsWith("image"))).toEqual(["image miss", "image hit"]);
  expect(verdictOf(await review(broken, { tenant: "other" }))).toEqual(UNAVAILABLE);
});

test("what bootstrap wrote in one image is not used once its tag has moved", async () => {
  const [registry, folder, { task }] = [await registryForTest(), scratchFolder(), createChange()];
  const seen = [];
  for (const edition of ["one", "two", "two"]) {
    const image = await registry.push("ci", [{ ...busyboxLayer(), edition }]);
    const policy = {
      image: image.tagged,
      bootstrap: { run: "cat /edition > built", inputs: [] },
      test: { run: "cat built" },
    };
    const { review, log } = createFixture({ folder });
    const manifest = await review({ ...task, policy });
    seen.push([log(manifest), ...commandsOf(manifest)]);
  }
  expect(seen).toEqual([
    ["one", "bootstrap head", "tests head"],
    ["two", "bootstrap head", "tests head"],
    ["two", "tests head"],
  ]);
});

test("a private registry takes the worker's login, and layers in zstd are read", async () => {
  const registry = await registryForTest({ locked: true });
  const task = taskIn((await registry.push("ci", [busyboxLayer()], { compression: "zstd" })).tagged, "true");
  const refused = await createFixture().review(task);
  expect(verdictOf(refused)).toEqual(UNAVAILABLE);
  expect(refused.reasons[0].message).toMatch(/unauthorized|authentication required/);
  const manifest = await createFixture({ env: { REGISTRY_AUTH_FILE: registry.authFile } }).review(task);
  expect(verdictOf(manifest)).toEqual(["passed"]);
});

test("an image that cannot be used is the environment's fault, with the cause", async () => {
  const registry = await registryForTest();
  const { review } = createFixture({ allowedImages: [`${registry.host}/team`] });
  const whyNot = async (image, fixture = { review }) => {
    const manifest = await fixture.review(taskIn(image, "false"));
    expect([...verdictOf(manifest), ...commandsOf(manifest)]).toEqual(UNAVAILABLE);
    return manifest.reasons[0].message;
  };
  const sound = await registry.push("team-b/ci", [busyboxLayer()]);
  expect(await whyNot(sound.tagged)).toContain("outside the worker's VETO_ALLOWED_IMAGES");
  expect(await whyNot(sound.tagged, createFixture({ sandboxOptions: { unsafe: true } }))).toContain(
    "--unsafe-no-sandbox",
  );
  expect(await whyNot(`${registry.host}/team/ci@sha256:${"0".repeat(64)}`)).toContain("manifest unknown");
  expect(await whyNot((await registry.push("team/bare", [{ readme: "" }])).tagged)).toContain("no /bin/sh");
  const foreign = await registry.push("team/foreign", [{ "bin/sh": "" }], { architecture: "s390x" });
  expect(await whyNot(foreign.tagged)).toContain("built for linux/s390x");

  const altered = await registry.push("team/altered", [{ "bin/sh": "one" }]);
  // A byte of gzip's own header, so that nothing but the digest can tell.
  const layer = readFileSync(registry.fileOf(altered.layers[0]));
  writeFileSync(registry.fileOf(altered.layers[0]), layer.fill(1, 4, 5));
  expect(await whyNot(altered.pinned)).toMatch(/digest did not match/i);
  writeFileSync(registry.fileOf(altered.descriptor), readFileSync(registry.fileOf(foreign.descriptor)));
  expect(await whyNot(altered.pinned)).toMatch(/does not match provided manifest digest/i);
});

test("no layer, and no link in an image, leads to a write outside its folder", async () => {
  const [registry, outside] = [await registryForTest(), scratchFolder()];
  writeFiles(outside, { kept: "the host's" });
  chmodSync(join(outside, "kept"), 0o400);
  const up = `${"../".repeat(20)}${outside.slice(1)}`;
  const links = { absolute: { link: outside }, relative: { link: up }, etc: { link: outside }, run: { link: up } };
  const through = { "absolute/a": "", "relative/b": "", "absolute/.wh.kept": "" };
  const odd = { locked: { mode: 0o111 }, "locked/su": { script: "true", mode: 0o4755 } };
  const { review, cacheFolder } = createFixture();
  const reviewIn = async (name, ...layers) =>
    verdictOf(
      await review(
        taskIn(
          (await registry.push(name, [busyboxLayer(), ...layers])).tagged,
          "touch /run/c; ! grep host /absolute/kept",
        ),
      ),
    );

  expect(await reviewIn("links", links, through, odd)).toEqual(["passed"]);
  expect(statSync(join(rootIn(cacheFolder), "locked/su")).mode & 0o7777).toBe(0o755);
  expect(await reviewIn("dots", { [`${up}/d`]: "", [`${outside}/e`]: "" })).toEqual(["passed"]);
  expect(await reviewIn("hard", { hard: { hardLink: `${up}/kept` } }, { hard: "altered" })).toEqual(UNAVAILABLE);
  expect(readdirSync(outside)).toEqual(["kept"]);
  expect(statSync(join(outside, "kept"))).toMatchObject({ mode: 0o100400, nlink: 1, size: 10 });
});

test("the operator's mounts reach an image that has no place for them", async () => {
  const image = await (await registryForTest()).push("ci", [{ ...busyboxLayer(), "usr/share/own": "the image's" }]);
  const { review, log } = createFixture({ env: { VETO_SANDBOX_MOUNTS: "/usr/bin/env" } });
  const manifest = await review(taskIn(image.pinned, "test -x /usr/bin/env && cat /usr/share/own"));
  expect([manifest.outcome, log(manifest)]).toEqual(["passed", "the image's"]);
});

test("a file that is lost deep inside a cached image is pulled again, and not put down to the change", async () => {
  const image = await (await registryForTest()).push("ci", [{ ...busyboxLayer(), "usr/share/a/b/file": "" }]);
  const { review, cacheFolder } = createFixture();
  const task = taskIn(image.pinned, "cat /usr/share/a/b/file");
  await review(task);
  const file = join(rootIn(cacheFolder), "usr/share/a/b/file");
  rmSync(file);
  expect([...verdictOf(await review(task)), existsSync(file)]).toEqual(["passed", true]);
});

test("a service from an image runs that image's command, on any port, beside tests that run on the worker", async () => {
  const config = {
    Entrypoint: ["sh", "-c"],
    Cmd: ['echo "$WORD $WHO" > index.html; exec httpd -f -v'],
    WorkingDir: "/www",
    Env: ["WORD=hello"],
  };
  const image = await (await registryForTest()).push("web", [busyboxLayer()], { config });
  const web = { image: image.tagged, env: { WHO: "you" }, volumes: ["/www"], ready: "wget -qO- http://127.0.0.1" };
  const run = `node -e 'fetch("http://127.0.0.1").then((answer) => answer.text()).then(console.log)'`;
  const { review, log } = createFixture();
  const manifest = await review({
    ...createChange().task,
    policy: { services: { web }, test: { run, services: ["web"] } },
  });
  expect([manifest.reasons, log(manifest)]).toEqual([[], "hello you\n\n"]);
  expect(manifest.run.service_images).toEqual({ web: image.pinned });
  expect(log(manifest, "test_web_log")).toContain("response:200");
});
