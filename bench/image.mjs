// What an image adds to a warm review. The image comes from a registry on loopback, and is named by its tag.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { find } from "../scripts/setup/programs.mjs";
import { change, createRepository, STEPS_ONLY, sh, startFleet, timed } from "./review.mjs";

const ROUNDS = 31;
/** About as many as an image with Debian, Node and a compiler has. What a review does to check its cache grows with them. */
const FOLDERS = 5000;

export default async function measure() {
  const folder = await mkdtemp(join(tmpdir(), "veto-bench-"));
  const [registry, fleet] = [await startRegistry(folder), await startFleet(join(folder, "data"))];
  try {
    const image = await pushImage(folder, registry.host);
    const repo = join(folder, "repo");
    const base = await createRepository(repo, { "notes.js": "\n" });
    const test = { run: "test -s notes.js" };
    const times = { plain: [], inImage: [] };
    for (let round = 0; round <= ROUNDS; round++) {
      for (const [name, policy] of Object.entries({
        plain: { ...STEPS_ONLY, test },
        inImage: { ...STEPS_ONLY, test, image },
      })) {
        const head = await change(repo, base, "notes.js", `${name}-${round}`);
        await sh(folder, "sync -f .");
        times[name].push(await timed(() => fleet.review([{ repo, base, head, policy }])));
      }
    }
    const [plain, inImage] = Object.values(times).map(([, ...warm]) => warm.sort((a, b) => a - b)[ROUNDS >> 1]);
    const extra = Math.round(inImage - plain);
    return [
      {
        work: "A warm review in an image of 5,000 folders, with a trivial test",
        baseline: `the same with no image: ${Math.round(plain)} ms`,
        measured: `${Math.abs(extra)} ms ${extra < 0 ? "less" : "more"} (${Math.round(inImage)} ms)`,
        reach: "under 20 ms more",
        holds: inImage - plain < 20,
      },
    ];
  } finally {
    await Promise.all([fleet.stop(), registry.stop()]);
    await rm(folder, { recursive: true, force: true });
  }
}

async function pushImage(folder, host) {
  for (let n = 0; n < FOLDERS; n++) await mkdir(join(folder, `root/usr/share/${n % 100}/${n}`), { recursive: true });
  await sh(
    folder,
    `(cd root; mkdir bin etc home lib media mnt opt root sbin srv var; cp "$(command -v busybox)" bin/sh)
    umoci init --layout oci; umoci new --image oci:ci; umoci insert --rootless --image oci:ci root /
    "${find("skopeo") ?? "skopeo"}" --insecure-policy copy --dest-tls-verify=false oci:oci:ci docker://${host}/ci:1`,
  );
  return `${host}/ci:1`;
}

async function startRegistry(folder) {
  const storage = { filesystem: { rootdirectory: join(folder, "registry") } };
  await writeFile(
    join(folder, "registry.yml"),
    JSON.stringify({ version: "0.1", storage, http: { addr: "127.0.0.1:0" } }),
  );
  const server = spawn("docker-registry", ["serve", "registry.yml"], {
    cwd: folder,
    stdio: ["ignore", "ignore", "pipe"],
  });
  const closed = once(server, "close");
  const host = await new Promise((resolve, reject) => {
    createInterface(server.stderr).on("line", (line) => {
      const address = /listening on ([\d.:]+)/.exec(line)?.[1];
      if (address) resolve(address);
    });
    closed.then(() => reject(new Error("docker-registry ended")), reject);
  });
  return { host, stop: () => server.kill() && closed };
}
