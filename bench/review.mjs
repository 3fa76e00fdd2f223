// What a warm review costs beside its tests, through `veto up` and HTTP. Each review is of a commit that is new to Veto.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { appendFile, mkdir, mkdtemp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath, pathToFileURL } from "node:url";
import { promisify } from "node:util";

const VETO = fileURLToPath(new URL("../dist/veto.js", import.meta.url));
const MODULES = fileURLToPath(new URL("../node_modules", import.meta.url));
const PACKAGE = "minimist@1.2.8";
const TOKEN = "token-of-the-review-benchmark";
const ROUNDS = 9;
const FILES = 5000;
/** Larger files are mostly bundles, which a repository would not hold. */
const SOURCE_BYTES = 2 ** 16;

/** For rows that time the steps, without the checks that make runs of their own. */
export const STEPS_ONLY = { strength: { mutants: 0, canary: false, compare: false }, paths: { unread: ["**"] } };

export const sh = async (cwd, script) => (await promisify(execFile)("sh", ["-ec", script], { cwd })).stdout.trim();
let serial = 0;
const COMMIT = "git add -A; git -c user.name=Bench -c user.email=bench@veto.invalid -c gc.auto=0 commit -qm Edit";

export default async function measure() {
  const folder = await mkdtemp(join(tmpdir(), "veto-bench-"));
  const fleet = await startFleet(join(folder, "data"));
  try {
    return [
      ...(await realPackage(fleet, folder)),
      ...(await largeTree(fleet, join(folder, "large"))),
      await manyChanges(fleet, join(folder, "many")),
    ];
  } finally {
    await fleet.stop();
    await rm(folder, { recursive: true, force: true });
  }
}

async function realPackage(fleet, folder) {
  const repo = join(folder, "package");
  const bootstrap = {
    run: "npm ci --no-audit --no-fund",
    inputs: ["package.json", "package-lock.json"],
    network: true,
  };
  await mkdir(repo);
  await sh(repo, `tar -xzf "$(npm pack --silent ${PACKAGE})" --strip-components=1; rm ./*.tgz`);
  // Its linters and release tools would take most of the benchmark's time to install, and no test loads them.
  const unused = ["eslint", "@ljharb/eslint-config", "aud", "auto-changelog", "npmignore", "safe-publish-latest"];
  await sh(repo, `npm pkg delete ${unused.map((name) => `devDependencies.${name}`).join(" ")} scripts.prepublish`);
  await sh(repo, "npm install --package-lock --ignore-scripts --no-audit --no-fund");
  const base = await createRepository(repo, { ".gitignore": "node_modules\ncoverage\n.nyc_output\n" });
  const row = async (fleet, run, how) => {
    const task = { repo, base, policy: { ...STEPS_ONLY, bootstrap, test: { run } } };
    // The sandbox does not pass this variable on, and with it each start of Node takes some 40 ms longer.
    const [review, baseline] = await race(fleet, repo, task, "index.js", [() => `unset NODE_EXTRA_CA_CERTS; ${run}`]);
    return {
      work: `A warm review of ${PACKAGE}, from POST to manifest, ${how}`,
      baseline: `its test command alone: ${ms(baseline)}`,
      measured: `${(baseline / review).toFixed(2)} of its speed (${ms(review)})`,
      reach: "0.8 of its speed",
      holds: baseline / review >= 0.8,
    };
  };
  const rows = [await row(fleet, "npm run tests-only", "under its own script, which measures coverage")];
  const quick = "node_modules/.bin/tape 'test/**/*.js'";
  rows.push(await row(fleet, quick, "under tape alone"));
  // The oldest on offer, since Debian 12's security updates bring one that has overlays.
  const oldest = "$(apt-cache madison bubblewrap | tail -n 1 | cut -d '|' -f 2 | tr -d ' ')";
  await sh(folder, `apt-get download -qq "bubblewrap=${oldest}"; dpkg-deb -x bubblewrap_*.deb debian`);
  const PATH = `${join(folder, "debian/usr/bin")}:${process.env.PATH}`;
  const debian = await startFleet(join(folder, "debian-data"), { PATH });
  try {
    return [
      ...rows,
      await row(debian, quick, `under tape alone, with Debian's ${await sh(folder, "debian/usr/bin/bwrap --version")}`),
    ];
  } finally {
    await debian.stop();
  }
}

/**
 * Veto and the baseline get the same file:// address, over which git sends objects as it does from a server. The
 * baseline fetches the one commit with no history, as CI services do. A clone by path, which links the objects and
 * so needs the repository on the job's own disk, is shown beside it.
 */
async function largeTree(fleet, folder) {
  const files = await realSources();
  const base = await createRepository(folder, files);
  await sh(folder, "git gc -q");
  const [file] = Object.keys(files);
  const repo = pathToFileURL(folder).href;
  const policy = { ...STEPS_ONLY, test: { run: `test -s ${file}` } };
  const test = (head) => `git checkout -q ${head}; ${policy.test.run}`;
  const [review, fetched, linked] = await race(fleet, folder, { repo, base, policy }, file, [
    (head, job) => `git init -q "${job}"; cd "${job}"; git fetch -q --depth=1 ${repo} ${head}; ${test(head)}`,
    (head, job) => `git clone -qn . "${job}"; cd "${job}"; ${test(head)}`,
  ]);
  return Object.entries({ "clone at depth 1": fetched, "a hard-linked clone": linked }).map(([clone, baseline]) => ({
    work: "A warm review of a one-line change among 5,000 files, with a trivial test",
    baseline: `${clone}, check out and test: ${ms(baseline)}`,
    measured: `${(baseline / review).toFixed(1)} times as fast (${ms(review)})`,
    reach: "4 times as fast",
    holds: baseline / review >= 4,
  }));
}

/** Distinct source files of this project's dependencies, so that they are as large and as hard to compress as real ones. */
async function realSources() {
  const paths = (await readdir(MODULES, { recursive: true, withFileTypes: true }))
    .filter((entry) => entry.isFile() && /\.[cm]?[jt]s$/.test(entry.name))
    .map((entry) => join(entry.parentPath, entry.name));
  const texts = new Set();
  for (const path of paths.sort()) {
    const text = await readFile(path, "utf8");
    if (text.length > 0 && text.length <= SOURCE_BYTES) texts.add(text);
    if (texts.size === FILES)
      return Object.fromEntries([...texts].map((text, n) => [`src/part-${n % 100}/file-${n}.js`, text]));
  }
  throw new Error(`node_modules has fewer than ${FILES} source files: run npm ci`);
}

async function manyChanges(fleet, repo) {
  const base = await createRepository(repo, { lock: "1\n", "notes.js": "\n" });
  const policy = {
    ...STEPS_ONLY,
    bootstrap: { run: "cp lock installed", inputs: ["lock"] },
    test: { run: "test -e installed -a -s notes.js && printf '1..1\\nok 1 - installed\\n'", report: { format: "tap" } },
  };
  const tasks = [];
  while (tasks.length < 50)
    tasks.push({ repo, base, policy, head: await change(repo, base, "notes.js", tasks.length) });
  const commands = (await fleet.review(tasks)).flatMap(({ run }) => run.commands);
  const [tests, bootstraps] = ["tests", "bootstrap"].map((name) => commands.filter(({ step }) => step === name).length);
  return {
    work: "50 green changes on one base, judged test by test, on one worker",
    baseline: "",
    measured: `${tests} test runs and ${bootstraps} bootstrap`,
    reach: "51 test runs and 1 bootstrap",
    holds: tests <= 51 && bootstraps <= 1,
  };
}

/** The median times of a review and of each baseline's script, in turns, after one round that warms them all. */
async function race(fleet, folder, task, file, baselines) {
  const job = `${folder}-job`;
  const rounds = [];
  while (rounds.length <= ROUNDS) {
    const head = await change(folder, task.base, file, ++serial);
    const runners = baselines.map((script) => () => sh(folder, script(head, job)));
    const times = [];
    for (const run of [() => fleet.review([{ ...task, head }]), ...runners]) {
      // Otherwise one runner would wait for the disk to take what the one before it wrote.
      await sh(folder, `rm -rf "${job}"; sync -f .`);
      times.push(await timed(run));
    }
    rounds.push(times);
  }
  const [warming, ...counted] = rounds;
  return warming.map((_, at) => counted.map((times) => times[at]).sort((a, b) => a - b)[ROUNDS >> 1]);
}

export async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

const ms = (time) => `${Math.round(time)} ms`;

export async function createRepository(repo, files) {
  for (const [name, text] of Object.entries(files)) {
    await mkdir(dirname(join(repo, name)), { recursive: true });
    await writeFile(join(repo, name), text);
  }
  return sh(repo, `git init -q -b main; ${COMMIT}; git rev-parse HEAD`);
}

export async function change(repo, base, file, number, line = "") {
  await sh(repo, `git checkout -q -b change-${number} ${base}`);
  await appendFile(join(repo, file), `${line}// Change ${number}\n`);
  return sh(repo, `${COMMIT}; git rev-parse HEAD`);
}

export async function startFleet(data, variables = {}) {
  const env = {
    ...process.env,
    ...variables,
    VETO_DATA: data,
    VETO_TOKEN: TOKEN,
    VETO_REDIS_URL: undefined,
    VETO_STORE: undefined,
  };
  const up = spawn(process.execPath, [VETO, "up", "--port", "0", "--workers", "1"], { env, stdio: "pipe" });
  const closed = once(up, "close");
  const complaints = up.stderr.toArray();
  const url = await new Promise((resolve, reject) => {
    createInterface(up.stdout).on("line", (line) => line.includes('"listening"') && resolve(JSON.parse(line).url));
    closed.then(async () => reject(new Error(`veto up ended: ${await complaints}`)));
  });
  const call = async (path, body) => {
    const headers = { authorization: `Bearer ${TOKEN}`, "content-type": "application/json" };
    const response = await fetch(url + path, { headers, ...(body && { method: "POST", body: JSON.stringify(body) }) });
    if (!response.ok) throw new Error(`${path}: ${await response.text()}`);
    return response.json();
  };
  const review = async (tasks) => {
    const { reviews } = await call(
      "/v1/reviews",
      tasks.map((task) => ({ kind: "commit", ...task })),
    );
    const manifests = [];
    for (const { id } of reviews) {
      const { manifest } = await call(`/v1/reviews/${id}?wait=300`);
      if (manifest?.outcome !== "passed")
        throw new Error(`a review did not pass: ${JSON.stringify(manifest?.reasons)}`);
      manifests.push(manifest);
    }
    return manifests;
  };
  return { review, stop: () => up.kill() && closed };
}
