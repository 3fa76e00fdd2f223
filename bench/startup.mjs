// What the quick commands add to starting Node.
import { execFileSync } from "node:child_process";
import { CLI, median } from "./fleet/rig.mjs";

const ROUNDS = 31;
const COMMANDS = {
  node: { args: ["-e", "0"] },
  "--help": { args: [CLI, "--help"] },
  verdict: { args: [CLI, "verdict", "-"], input: '{"pass": true, "score": 0.9}' },
  diff: { args: [CLI, "diff", "-"], input: "--- a/f\n+++ b/f\n@@ -1 +1 @@\n-a\n+b\n" },
};

function milliseconds({ args, input }) {
  const startedAt = performance.now();
  execFileSync(process.execPath, args, { input });
  return performance.now() - startedAt;
}

export default async function startup() {
  const rounds = Array.from({ length: ROUNDS }, () => Object.values(COMMANDS).map(milliseconds));
  const [node, ...commands] = Object.keys(COMMANDS).map((_, index) => median(rounds.map((round) => round[index])));
  return [
    {
      work: "`veto --help`, `veto verdict` and `veto diff`",
      baseline: `\`node -e 0\`: ${Math.round(node)} ms`,
      measured: `${commands.map((ms) => Math.round(ms - node)).join(", ")} ms more`,
      reach: "within 100 ms",
      holds: Math.max(...commands) - node < 100,
    },
  ];
}
