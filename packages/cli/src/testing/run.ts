import { Readable, Writable } from "node:stream";
import { main } from "../program.ts";

/** Starts a command line in this process. `output` grows as it runs, and `interrupt` stands for SIGTERM. */
export function startVeto(args, { env = {}, cwd = process.cwd(), stdin = "", tty = false } = {}) {
  const output = { out: "", err: "" };
  const sink = (name) => {
    const write = (chunk, _encoding, done) => {
      output[name] += chunk;
      done();
    };
    return Object.assign(new Writable({ write }), { isTTY: tty });
  };
  const controller = new AbortController();
  let code = 0;
  const io = {
    stdin: Readable.from([Buffer.from(stdin)]),
    stdout: sink("out"),
    stderr: sink("err"),
    env: { ...process.env, ...env },
    cwd,
    interruption: () => controller.signal,
    setExitCode: (given) => (code = given),
  };
  const finished = main(args, io).then(() => ({ code, ...output }));
  return { output, finished, interrupt: () => controller.abort(new Error("stopped by SIGTERM")) };
}

export const veto = (args, options) => startVeto(args, options).finished;
