// Turns a command's system calls into what each of its processes did with files.
import { posix } from "node:path";
import { TREE } from "../view/layout.ts";
import { type Call, descriptorPath, firstOperand, forEachCall, type Operand, textsIn } from "./calls.ts";
import { forgetHeadIfUnused } from "./git-questions.ts";
import { readBirths } from "./lineage.ts";
import { Links, mayMatter } from "./links.ts";
import { addTouch, type Touch, type Trace, type TracedProcess, TraceIncomplete } from "./trace.ts";

interface Running extends TracedProcess {
  cwd: string;
  /** The descriptors that it is in the midst of listing. Its threads may list one folder at the same time. */
  listing: Set<string>;
}

const WITHOUT_PATH = /^(?:exit|clone3?|v?fork|set_robust_list|sigaltstack|getcwd|\?+)$/;
const OPENS = /^(?:open|openat2?|creat)$/;
const MEASURES = /^(?:l?stat(?:64)?|newfstatat|fstatat64|statx)$/;
const LOOKS = /^(?:access|faccessat2?|readlink(?:at)?|statfs(?:64)?|l?(?:get|list)xattr|inotify_add_watch)$/;
const MAKES_OR_REMOVES = /^(?:mkdir|mknod|unlink|rmdir)(?:at)?$/;
/** An overlay first copies the file up, so what is left holds its old content. */
const ALTERS = /^(?:[fl]?ch(?:mod|own)(?:at2?|32)?|f?utime(?:s|sat|nsat)?|truncate(?:64)?|l?(?:set|remove)xattr)$/;
const MOVES = /^(?:rename|link)(?:at2?)?$/;
/** Such a path can lead into the tree without naming it. */
const THROUGH_PROC = /^\/(?:proc\/.*\/(?:cwd|root|fd\/\d+)|dev\/fd\/\d+)\/./;

/** `root` is where the host sees the tree. Throws TraceIncomplete. */
export async function followProcesses(file: string, root: string): Promise<Trace> {
  const births = await readBirths(file);
  const follower = new Follower(new Links(root));
  const threads = new Map<number, Running>();
  const processOf = (thread: number): Running => {
    const running = threads.get(thread);
    if (!running) throw new TraceIncomplete("a thread came before its parent");
    return running;
  };
  await forEachCall(file, (call, at) => {
    if (at === 0) threads.set(call.thread, follower.start(undefined, at));
    for (const { parent, child, isThread } of births.get(at) ?? []) {
      threads.set(child, isThread ? processOf(parent) : follower.start(processOf(parent), at));
    }
    follower.follow(processOf(call.thread), call, at);
  });
  return follower.finish();
}

class Follower {
  readonly #trace: Trace = { processes: [], couldNotRename: false, couldNotDebug: false };
  readonly #links: Links;
  #at = 0;

  constructor(links: Links) {
    this.#links = links;
  }

  start(parent: Running | undefined, at: number): Running {
    const cwd = parent?.cwd ?? TREE;
    const traced = { parent, args: [], folder: cwd, startedAt: at, endedAt: at, touched: new Map() };
    const running = { ...traced, cwd, listing: new Set<string>() };
    this.#trace.processes.push(running);
    return running;
  }

  follow(running: Running, call: Call, at: number): void {
    const { name, args, result } = call;
    const hasFailed = result.startsWith("-1 ");
    running.endedAt = this.#at = at;
    if (WITHOUT_PATH.test(name)) return;
    if (name === "ptrace") this.#trace.couldNotDebug = true;
    else if (name === "fchdir") running.cwd = hasFailed ? running.cwd : (descriptorPath(args) ?? unseen(call));
    else if (name.startsWith("getdents")) this.#list(running, call);
    else {
      const operand = firstOperand(args);
      if (operand) this.#use(running, call, operand, hasFailed);
      else if (!hasFailed && !/^\S+, NULL/.test(args)) unseen(call);
    }
  }

  async finish(): Promise<Trace> {
    for (const traced of this.#trace.processes) {
      traced.touched = await this.#links.follow(traced.touched);
      forgetHeadIfUnused(traced);
    }
    return this.#trace;
  }

  #use(running: Running, call: Call, operand: Operand, hasFailed: boolean): void {
    const { name, result } = call;
    // The call is about a file that is already open.
    if (operand.path === "" && name !== "execveat") return;
    const path = absolute(running, operand);
    if (name.startsWith("symlink")) this.#link(running, call, operand, hasFailed);
    else if (MOVES.test(name)) this.#move(running, call, operand, hasFailed);
    else if (hasFailed || LOOKS.test(name)) this.#touch(running, path, "looked");
    else if (OPENS.test(name)) this.#open(running, path, name === "creat" ? "O_WRONLY|O_TRUNC" : operand.rest, result);
    else if (MEASURES.test(name))
      this.#touch(running, path, /, STATX_TYPE,/.test(operand.rest) ? "looked" : "measured");
    else if (MAKES_OR_REMOVES.test(name)) this.#touch(running, path, "looked", true);
    else if (ALTERS.test(name)) this.#touch(running, path, "opened", true);
    else if (name.startsWith("execve")) {
      this.#touch(running, path, "opened");
      Object.assign(running, { args: textsIn(operand.rest), folder: running.cwd });
    } else if (name === "chdir") {
      this.#touch(running, path, "looked");
      running.cwd = path;
    } else unseen(call);
    // Only an empty folder can be removed.
    if (name === "rmdir" || operand.rest === "AT_REMOVEDIR") this.#noteListing(running, path);
  }

  #open(running: Running, path: string, flags: string, result: string): void {
    const writes = /O_(?:WRONLY|RDWR|CREAT)/.test(flags) && !flags.includes("O_TMPFILE");
    const seesContent = !/O_(?:DIRECTORY|TRUNC|TMPFILE)/.test(flags);
    for (const each of new Set([path, descriptorPath(result) ?? path])) {
      if (mayMatter(each)) this.#note(running, each, { use: seesContent ? "opened" : "looked", wrote: writes });
    }
  }

  #move(running: Running, call: Call, from: Operand, hasFailed: boolean): void {
    const to = firstOperand(from.rest) ?? unseen(call);
    this.#trace.couldNotRename ||=
      call.name.startsWith("rename") &&
      call.result.includes("EXDEV") &&
      [from, to].every((operand) => absolute(running, operand).startsWith(`${TREE}/`));
    this.#touch(running, absolute(running, from), hasFailed ? "looked" : "moved", !hasFailed);
    const isSwapped = !hasFailed && to.rest.includes("RENAME_EXCHANGE");
    this.#touch(running, absolute(running, to), isSwapped ? "moved" : "looked", !hasFailed);
  }

  #link(running: Running, call: Call, target: Operand, hasFailed: boolean): void {
    const path = absolute(running, firstOperand(target.rest) ?? unseen(call));
    this.#touch(running, path, "looked", !hasFailed);
    if (!hasFailed) this.#links.add(posix.normalize(path), target.path);
  }

  /** One listing takes several calls, of which the last returns nothing. */
  #list(running: Running, call: Call): void {
    const path = descriptorPath(call.args) ?? unseen(call);
    const descriptor = `${Number.parseInt(call.args, 10)} ${path}`;
    if (call.result === "0") running.listing.delete(descriptor);
    else if (!running.listing.has(descriptor)) {
      running.listing.add(descriptor);
      this.#noteListing(running, path);
    }
  }

  #noteListing(running: Running, path: string): void {
    if (mayMatter(path)) this.#note(running, path, { use: "looked", listedAt: [this.#at] });
  }

  #touch(running: Running, path: string, use: Touch["use"], wrote = false): void {
    if (THROUGH_PROC.test(path)) throw new TraceIncomplete(path);
    if (mayMatter(path)) this.#note(running, path, { use, wrote });
  }

  #note({ touched }: Running, path: string, touch: Pick<Touch, "use"> & Partial<Touch>): void {
    // A copy, since a slice would keep its whole chunk of the trace in memory.
    const key = touched.has(path) ? path : Buffer.from(path).toString();
    const openedAt = touch.use === "opened" ? this.#at : undefined;
    addTouch(touched, key, { times: [this.#at], openedAt, wrote: false, listedAt: [], ...touch });
  }
}

/** It is not normalised, since `..` after a link leads elsewhere. */
function absolute({ cwd }: Running, { path, folder = cwd }: Operand): string {
  if (path.startsWith("/")) return path;
  if (folder === "") throw new TraceIncomplete(`the folder of ${path} is unknown`);
  return `${folder}/${path}`;
}

function unseen({ name, args }: Call): never {
  throw new TraceIncomplete(`${name}(${args})`);
}
