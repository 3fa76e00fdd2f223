// `veto scan` on a million lines of pino's, beside a quarter as many: its peak memory, and how its time grows.
import { execFile } from "node:child_process";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

const CLI = fileURLToPath(new URL("../dist/veto.js", import.meta.url));
const REPORT_USAGE =
  "data:text/javascript,process.on('exit', () => console.error(JSON.stringify(process.resourceUsage())))";
const LINES = 1_000_000;
const MAX_MB = 200;
const MAX_GROWTH = 1.25;
const PLANTED = "the ledger does not balance";
const PLANTED_TIMES = 5;

/** Letters that no rule takes for an id, so that each number gives a signature of its own. */
const word = (number) =>
  number.toString(20).replace(/./g, (digit) => "ghijklmnopqrstuvwxyz"[Number.parseInt(digit, 20)]);
const failure = (message) => ({ level: 50, msg: "request failed", err: { type: "Error", message } });

const LOGS = {
  "one line in 20 a failure, of 7 kinds": (n) =>
    n % 20 ? { level: 30, msg: "request completed" } : failure(`no ${word(n % 7)} at 10.0.0.${n % 255}:${n % 65_536}`),
  "every line a failure of its own": (n) => failure(`cannot load ${word(n)} after ${n % 900} ms`),
  "every failure twice": (n) => failure(`cannot load ${word(n >> 1)} after ${n % 900} ms`),
};

function* chunksOf(entryAt, count) {
  for (let start = 0; start < count; start += 1000) {
    yield Array.from({ length: 1000 }, (_, index) => {
      const n = start + index;
      const entry = (n + 1) % (count / PLANTED_TIMES) ? entryAt(n) : failure(PLANTED);
      return `${JSON.stringify({ time: 1_767_225_600_000 + n, pid: 7, hostname: "web", reqId: `req-${n}`, ...entry })}\n`;
    }).join("");
  }
}

async function measure(path, entryAt, count) {
  await writeFile(path, chunksOf(entryAt, count));
  const args = ["--import", REPORT_USAGE, CLI, "scan", "--json", path];
  const { stdout, stderr } = await promisify(execFile)(process.execPath, args);
  const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(stderr);
  const planted = JSON.parse(stdout).findings.find(({ signature }) => signature.includes(PLANTED));
  return {
    cpuS: (userCPUTime + systemCPUTime) / 1e6,
    mb: (maxRSS * 1024) / 1e6,
    found: planted?.count === PLANTED_TIMES,
  };
}

export default async function benchmarkScan() {
  const folder = await mkdtemp(join(tmpdir(), "veto-bench-"));
  const rows = [];
  try {
    for (const [name, entryAt] of Object.entries(LOGS)) {
      const quarter = await measure(join(folder, "app.log"), entryAt, LINES / 4);
      const whole = await measure(join(folder, "app.log"), entryAt, LINES);
      const growth = whole.cpuS / (4 * quarter.cpuS);
      rows.push({
        work: `Scanning a million log lines, ${name}`,
        baseline: `a quarter of them: ${quarter.cpuS.toFixed(1)} s of CPU, ${quarter.mb.toFixed(0)} MB`,
        measured: `${whole.cpuS.toFixed(1)} s (${growth.toFixed(2)} times as long a line), ${whole.mb.toFixed(0)} MB; a rare fault ${whole.found ? "found" : "MISSED"}`,
        reach: `under ${MAX_MB} MB; at most ${MAX_GROWTH} times as long a line`,
        holds: whole.mb < MAX_MB && growth <= MAX_GROWTH && whole.found,
      });
    }
    return rows;
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
