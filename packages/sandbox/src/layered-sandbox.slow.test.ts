import { existsSync, readdirSync, readFileSync, renameSync, statSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { layer, setUp } from "./testing/set-up.ts";
import { workerHome } from "./testing/workers.ts";

const LIST = "find . -mindepth 1 -printf '%P:%y\\n' | LC_ALL=C sort | xargs";
const file = (text, executable = false) => ({ bytes: Buffer.from(text), executable });

describe.each([{ overlays: true }, { overlays: false }])("%j", (options) => {
  test("later layers lie on top, whatever kind of thing they replace, and none is written", async () => {
    const outside = layer({ kept: "outside" });
    const lower = layer({ both: "lower", "a/lower": "", "to-file/x": "", "to-folder": { link: outside } });
    const upper = join(layer({ "odd: ,name/both": "upper" }), "odd: ,name");
    const top = layer({ "a/top": "", "to-file": "", "to-folder/kept": "inside" });
    const { open } = await setUp(options);
    const { say } = await open([lower, top, upper, top]);
    expect(await say(LIST)).toBe("a/lower:f a/top:f a:d both:f to-file:f to-folder/kept:f to-folder:d");
    expect(await say("cat both; echo changed > both; rm -r a")).toBe("upper");
    expect([readFileSync(join(upper, "both"), "utf8"), existsSync(join(lower, "a/lower"))]).toEqual(["upper", true]);
    expect(readFileSync(join(outside, "kept"), "utf8")).toBe("outside");
  });

  test("files are found by path or glob, before a command and after it", async () => {
    const { sandbox, say } = await setUp({
      ...options,
      files: { "out/a.xml": "", "out/[1].xml": "", ".b/c.xml": "" },
    });
    expect(await sandbox.find("new/*.xml")).toEqual([]);
    expect(await sandbox.locate("new/z.xml")).toBeUndefined();
    expect(await sandbox.find("./out/[1].xml")).toEqual(["out/[1].xml"]);
    await say("mkdir new; echo z > new/z.xml; rm out/a.xml; mkfifo new/pipe.xml; ln -s z.xml new/link.xml");
    expect(await sandbox.find("**/*.xml")).toEqual([".b/c.xml", "new/z.xml", "out/[1].xml"]);
    expect(await sandbox.find("{new,.b}/*.xml")).toEqual([".b/c.xml", "new/z.xml"]);
    expect(await sandbox.find("*.xml")).toEqual([]);
    expect(readFileSync(await sandbox.locate("new/z.xml"), "utf8")).toBe("z\n");
    for (const path of ["new", "new/pipe.xml", "new/link.xml", "out/a.xml", "", "x".repeat(300)]) {
      expect(await sandbox.locate(path), path).toBeUndefined();
    }
  });

  test("a committed report does not show through a folder that was made anew", async () => {
    const { sandbox, say } = await setUp({ ...options, files: { "out/report.xml": "forged" } });
    await say("rm -r out; mkdir out");
    expect([await sandbox.find("out/*"), await sandbox.locate("out/report.xml")]).toEqual([[], undefined]);
  });

  test("what the host writes and removes is what the next command sees", async () => {
    const { sandbox, say } = await setUp({ ...options, files: { "old/a": "", "was-file": "", "was-folder/a": "" } });
    await sandbox.remove("absent");
    await sandbox.remove("old");
    await sandbox.write("was-file/run", file("#!/bin/sh\necho ran", true));
    await sandbox.write("was-folder", { link: "was-file/run" });
    expect(await say(`./was-folder; ${LIST}`)).toBe("ran\nwas-file/run:f was-file:d was-folder:l");
    await sandbox.write("old/b", file("b"));
    expect(await say("ls old")).toBe("b");
  });

  test("nothing follows a link or a .. out of the tree", async () => {
    const outside = layer({ secret: "s" });
    const { sandbox, say } = await setUp(options);
    await say(`ln -s ${outside} folder; ln -s ${outside}/secret file`);
    for (const path of ["folder/secret", "file", join(outside, "secret"), `../../../../..${outside}/secret`]) {
      expect([await sandbox.find(path), await sandbox.locate(path)], path).toEqual([[], undefined]);
    }
    expect([await sandbox.find("**"), await sandbox.find("folder/*")]).toEqual([[], []]);
    await sandbox.remove("folder/secret");
    await sandbox.write("file", file("new"));
    await sandbox.write("folder/secret", file("new"));
    await expect(sandbox.write("../escaped", file(""))).rejects.toThrow("not a path inside the tree");
    expect(readFileSync(join(outside, "secret"), "utf8")).toBe("s");
  });

  test("a kept layer holds what was written and removed, and leaves the rest to the layers below", async () => {
    const files = { "src/same": "old", "src/edited": "old", gone: "", "anew/old": "", link: { link: "src" } };
    const { sandbox, say, open, scratch } = await setUp({ ...options, files });
    await say("echo new > src/edited; rm -r gone anew; mkdir anew; echo x > anew/new; chmod u+s anew/new");
    const kept = join(layer(), "layers/kept");
    await sandbox.keep(kept);
    expect(readdirSync(scratch)).toEqual([]);
    expect(statSync(join(kept, "anew/new")).mode & 0o4000).toBe(0);
    const later = await open([layer({ ...files, "src/same": "later " }), kept]);
    expect(await later.say(LIST)).toBe("anew/new:f anew:d link:l src/edited:f src/same:f src:d");
    expect(await later.say("cat src/same src/edited")).toBe("later new");
  });

  test("a tree may start from nothing, and a command may lock its root", async () => {
    const { say } = await (await setUp(options)).open([]);
    await say("touch made; chmod 0 .");
    expect(await say("ls")).toBe("made");
  });

  test("a layer that is gone is a fault", async () => {
    const { driver, scratch } = await setUp(options);
    const before = readdirSync(scratch);
    await expect(driver.open({ layers: ["/no/such/layer"] })).rejects.toMatchObject({ code: "sandbox_unavailable" });
    expect(readdirSync(scratch)).toEqual(before);
  });

  test("an ordinary user reads, keeps and removes a tree with locked folders and FIFOs", async () => {
    const { finish, scratch, home } = workerHome({ ordinary: true });
    const lock =
      "mkdir -p a/b ro; echo text > a/b/report; mkfifo a/pipe ro/pipe; chmod 0 a/b/report a/b a; chmod 555 ro";
    const commands = [{ run: `${lock}; cd; ${lock}` }];
    const [{ overlays }, ran, ...read] = await finish({ options, commands, read: "**" });
    expect([overlays, ran.exitCode, read]).toEqual([options.overlays, 0, [{ path: "a/b/report", text: "text\n" }]]);
    const keep = join(home, "kept");
    await finish({ options, commands, keep });
    const [, reread] = await finish({ options, layers: [keep], commands: [{ run: "cat a/b/report; chmod 0 a" }] });
    expect([reread.log, readdirSync(scratch)]).toEqual(["text\n", []]);
  });
});

test("a layer that is taken away under a running command is a fault", async () => {
  const parent = layer({ "layer/a": "" });
  const { run } = await (await setUp()).open([join(parent, "layer")]);
  const onOutput = () => renameSync(join(parent, "layer"), join(parent, "trash"));
  await expect(run("echo; exit 1", { onOutput })).rejects.toThrow("was removed while it was in use");
});

test("sandboxs leave no descriptor open", async () => {
  const { open } = await setUp();
  // Pipes are made ahead, many at a time.
  const held = () =>
    readdirSync("/proc/self/fd").filter((fd) => !statSync(`/proc/self/fd/${fd}`, { throwIfNoEntry: false })?.isFIFO());
  const before = held().length;
  for (let round = 0; round < 10; round++) {
    const { say, sandbox } = await open();
    await say("true");
    await sandbox.dispose();
  }
  await expect.poll(() => held().length).toBeLessThanOrEqual(before);
});

test("edits of an overlay that was never mounted give the tree that they give in a mounted one", async () => {
  const { open } = await setUp();
  const path = fc.array(fc.constantFrom("a", "b"), { minLength: 1, maxLength: 3 }).map((names) => names.join("/"));
  const edits = fc.array(fc.tuple(path, fc.constantFrom("write", "link", "remove", "remove")), { maxLength: 5 });
  const apply = async ({ sandbox }, list, text) => {
    for (const [name, how] of list)
      await (how === "remove"
        ? sandbox.remove(name)
        : sandbox.write(name, how === "link" ? { link: "b" } : file(text)));
  };
  const lower = layer({ "a/a/a": "lower", "a/a/b": "lower", "a/b": "lower", b: "lower" });
  const property = fc.asyncProperty(edits, edits, async (earlier, later) => {
    const [maker, upper] = [await open([lower]), join(layer(), "kept")];
    await maker.say(":");
    await apply(maker, earlier, "upper");
    await maker.sandbox.keep(upper);
    const [unmounted, mounted] = [await open([lower, upper]), await open([lower, upper])];
    await mounted.say(":");
    for (const tree of [unmounted, mounted]) await apply(tree, later, "edit");
    const show = `${LIST}; grep -r . | sort`;
    expect(await unmounted.say(show)).toBe(await mounted.say(show));
  });
  await fc.assert(property, { seed: 1, numRuns: 25 });
});
