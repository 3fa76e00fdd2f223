// What a warm review costs beside its tests, through `veto up` and HTTP. Each review is of a commit that is new to Veto.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { appendFile, mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

const VETO = fileURLToPath(new URL("../dist/veto.js", import.meta.url));
const PACKAGE = "minimist@1.2.8";
const TOKEN = "token-of-the-review-benchmark";
const ROUNDS = 5;

const sh = async (cwd, script) => (await promisify(execFile)("sh", ["-ec", script], { cwd })).stdout.trim();
const COMMIT = "git add -A; git -c user.name=Bench -c user.email=bench@veto.invalid -c gc.auto=0 commit -qm Edit";

export default async function measure() {
  const folder = await mkdtemp(join(tmpdir(), "veto-bench-"));
  const fleet = await startFleet(join(folder, "data"));
  try {
    return [
      await realPackage(fleet, join(folder, "package")),
      await largeTree(fleet, join(folder, "large")),
      await manyChanges(fleet, join(folder, "many")),
    ];
  } finally {
    await fleet.stop();
    await rm(folder, { recursive: true, force: true });
  }
}

async function realPackage(fleet, repo) {
  const bootstrap = {
    run: "npm ci --no-audit --no-fund",
    inputs: ["package.json", "package-lock.json"],
    network: true,
  };
  const policy = { bootstrap, test: { run: "npm run tests-only" } };
  await mkdir(repo);
  await sh(repo, `tar -xzf "$(npm pack --silent ${PACKAGE})" --strip-components=1; rm ./*.tgz`);
  // Its linters and release tools would take most of the benchmark's time to install, and no test loads them.
  const unused = ["eslint", "@ljharb/eslint-config", "aud", "auto-changelog", "npmignore", "safe-publish-latest"];
  await sh(repo, `npm pkg delete ${unused.map((name) => `devDependencies.${name}`).join(" ")} scripts.prepublish`);
  await sh(repo, "npm install --package-lock --ignore-scripts --no-audit --no-fund");
  const base = await createRepository(repo, { ".gitignore": "node_modules\ncoverage\n.nyc_output\n" });
  const { review, baseline } = await race(fleet, { repo, base, policy }, "index.js", () => sh(repo, policy.test.run));
  return {
    work: `A warm review of ${PACKAGE}, from POST to manifest`,
    baseline: `its test command alone: ${ms(baseline)}`,
    measured: `${(baseline / review).toFixed(2)} of its speed (${ms(review)})`,
    reach: "0.8 of its speed",
    holds: baseline / review >= 0.8,
  };
}

async function largeTree(fleet, repo) {
  const source = (n) => [`src/part-${n % 100}/file-${n}.js`, `exports.value = ${n};\n`.repeat(20)];
  const base = await createRepository(repo, Object.fromEntries(Array.from({ length: 5000 }, (_, n) => source(n))));
  await sh(repo, "git gc -q");
  const [file] = source(0);
  const policy = { test: { run: `test -s ${file}` } };
  const { review, baseline } = await race(fleet, { repo, base, policy }, file, (head) =>
    sh(repo, `git clone -qn . ../${head}; cd ../${head}; git checkout -q ${head}; ${policy.test.run}`),
  );
  return {
    work: "A warm review of a one-line change among 5,000 files, with a trivial test",
    baseline: `clone, check out and test: ${ms(baseline)}`,
    measured: `${(baseline / review).toFixed(1)} times as fast (${ms(review)})`,
    reach: "4 times as fast",
    holds: baseline / review >= 4,
  };
}

async function manyChanges(fleet, repo) {
  const base = await createRepository(repo, { lock: "1\n", "notes.js": "\n" });
  const policy = {
    bootstrap: { run: "cp lock installed", inputs: ["lock"] },
    test: { run: "test -e installed && printf '1..1\\nok 1 - installed\\n'", report: { format: "tap" } },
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

/** The medians of reviews and of the baseline, in turns, after one round that warms both. */
async function race(fleet, task, file, runBaseline) {
  const rounds = [];
  while (rounds.length <= ROUNDS) {
    const head = await change(task.repo, task.base, file, rounds.length);
    rounds.push([await timed(() => fleet.review([{ ...task, head }])), await timed(() => runBaseline(head))]);
  }
  const median = (at) =>
    rounds
      .slice(1)
      .map((round) => round[at])
      .sort((a, b) => a - b)[ROUNDS >> 1];
  return { review: median(0), baseline: median(1) };
}

async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

const ms = (time) => `${Math.round(time)} ms`;

async function createRepository(repo, files) {
  for (const [name, text] of Object.entries(files)) {
    await mkdir(dirname(join(repo, name)), { recursive: true });
    await writeFile(join(repo, name), text);
  }
  return sh(repo, `git init -q -b main; ${COMMIT}; git rev-parse HEAD`);
}

async function change(repo, base, file, number) {
  await sh(repo, `git checkout -q -b change-${number} ${base}`);
  await appendFile(join(repo, file), `// Change ${number}\n`);
  return sh(repo, `${COMMIT}; git rev-parse HEAD`);
}

async function startFleet(data) {
  const env = { ...process.env, VETO_DATA: data, VETO_TOKEN: TOKEN, VETO_REDIS_URL: undefined, VETO_STORE: undefined };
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
