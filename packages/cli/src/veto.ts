import { main } from "./program.ts";

function interruption(): AbortSignal {
  const controller = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM"]) {
    // Not `once`: signal-exit, which the file libraries load, kills the process when it finds no other listener.
    process.on(signal, function stop() {
      if (controller.signal.aborted) process.off(signal, stop).kill(process.pid, signal);
      else controller.abort(new Error(`stopped by ${signal}`));
    });
  }
  return controller.signal;
}

// A reader that has seen enough, such as `head`, must not change the exit code.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
});

await main(process.argv.slice(2), {
  get stdin() {
    return process.stdin;
  },
  stdout: process.stdout,
  stderr: process.stderr,
  env: process.env,
  cwd: process.cwd(),
  interruption,
  setExitCode: (code) => Object.assign(process, { exitCode: code }),
});
