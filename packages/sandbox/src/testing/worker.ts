// A worker in a process of its own, for tests that kill it or need it to be another user. Reads its job from argv.
import { readFileSync } from "node:fs";
import { DEFAULT_POLICY } from "@veto/core";
import { openSandbox } from "../index.ts";

const { uid, options, layers, commands, read, keep } = JSON.parse(process.argv[2]);
const tell = (message) => console.log(JSON.stringify(message));
if (uid !== undefined) {
  process.setgroups([]);
  process.setgid(uid);
  process.setuid(uid);
}

try {
  const driver = await openSandbox({ env: process.env, ...options });
  const sandbox = await driver.open({ layers });
  tell({ overlays: driver.overlays, enforcement: driver.enforcement });
  for (const { run, limits, timeoutMs = 120_000, shared, network } of commands) {
    const loopback = shared && (await driver.openLoopback());
    const result = await sandbox.run({
      run,
      timeoutMs,
      loopback,
      network,
      limits: { ...DEFAULT_POLICY.limits, ...limits },
    });
    loopback?.close();
    tell({ ...result, log: String(result.log) });
  }
  for (const path of read ? await sandbox.find(read) : []) {
    tell({ path, text: readFileSync(await sandbox.locate(path), "utf8") });
  }
  await (keep ? sandbox.keep(keep) : sandbox.dispose());
} catch (error) {
  tell({ fault: error.code, message: error.message });
}
