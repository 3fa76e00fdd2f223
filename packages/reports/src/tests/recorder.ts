import { stripVTControlCharacters } from "node:util";
import { clipped, sha256 } from "@veto/core";
import { InvalidReport, REPORT_LIMITS } from "../limits.ts";
import { relativeTo, TreePaths } from "../tree-paths.ts";
import { isBuildFailure } from "./build-failure.ts";
import { errorLineOf, excerptOf, withoutSource } from "./excerpt.ts";
import { framesIn, type Place, placeOf } from "./frames.ts";
import { fullName, identityOf, type Results, type Status, type TestName, type TestResult } from "./results.ts";
import { type StandIn, standInNamed } from "./stand-ins.ts";

/** One entry of a report. */
export interface Observation extends TestName {
  status: Status;
  /** Default: the start of the excerpt. */
  message?: string | undefined;
  /** The failure as the runner printed it, with its stack. */
  detail?: string | undefined;
  /** The stack, where the report has it apart. */
  stack?: string | undefined;
  /** Where the report says that the test is. A frame in that file gives a better line. */
  file?: string | undefined;
  line?: number | undefined;
  standIn?: StandIn | undefined;
  /** The runner retried it, and it passed. */
  flaky?: boolean | undefined;
}

const NAME_CHARS = 400;
const MESSAGE_CHARS = 300;
const DETAIL_CHARS = 32_000;
const NOT_IN_TREE = /^(?:\/|\.\.?(?:\/|$))|\p{Cc}/u;

/** Gathers what the readers see, from any number of files, under names that are the same in every checkout. */
export class Recorder {
  readonly results: Results = new Map();
  readonly tree: TreePaths | undefined;
  readonly #root: string;
  /** The tests of a file share one text for it. */
  readonly #files = new Map<string, string>();
  #seen = 0;
  #excerpts = 0;
  #last = { outer: "", inner: "", suite: "" };

  /** `root` is where the tests saw the tree, and `treePaths` are its files. */
  constructor(root: string, treePaths?: Iterable<string>) {
    this.#root = `${root}/`;
    this.tree = treePaths && new TreePaths(treePaths);
  }

  /** The suite that lies inside `outer`. */
  nest(outer: string, inner: string): string {
    // Tests come class by class, and can share one text for it.
    if (outer !== this.#last.outer || inner !== this.#last.inner) {
      const name = this.#stable(inner);
      const suite = name === "" || name === outer ? outer : copyOf(bounded(fullName({ suite: outer, name })));
      this.#last = { outer, inner, suite };
    }
    return this.#last.suite;
  }

  add(seen: Observation): void {
    const { suite, status } = seen;
    if (++this.#seen > REPORT_LIMITS.tests) throw new InvalidReport(`holds more than ${REPORT_LIMITS.tests} tests`);
    const identity = copyOf(identityOf({ suite, name: this.#stable(seen.name) }));
    const file = this.#inTree(seen.file);
    let test = this.results.get(identity);
    if (!test) {
      const name = identity.slice(suite.length + 1);
      test = {
        suite,
        name,
        passed: 0,
        failed: 0,
        skipped: 0,
        message: undefined,
        standIn: undefined,
        flaky: false,
        file,
      };
      this.results.set(identity, test);
    }
    test[status]++;
    if (status === "passed" && seen.flaky) test.flaky = true;
    if (status !== "failed") return;
    test.standIn ??= seen.standIn ?? standInNamed(suite, test.name);
    if (test.message === undefined) this.#explain(test, seen, file === undefined ? file : { file, line: seen.line });
  }

  /** The places in the tree that a text names, innermost first. */
  framesIn(text: string): Place[] {
    return framesIn(this.#plain(text));
  }

  #explain(test: TestResult, { message = "", detail, stack = "" }: Observation, declared: Place | undefined): void {
    const text = this.#plain(detail?.trim() ? detail : message);
    const frames = [...this.framesIn(stack), ...framesIn(text)];
    const place = placeOf(frames, declared);
    const file = this.#inTree(place?.file);
    if (file !== undefined) test.file = file;
    const { line = 0 } = place ?? {};
    if (file !== undefined && Number.isSafeInteger(line) && line > 0) test.line = line;

    const excerpt = excerptOf(text);
    if (excerpt !== "" && ++this.#excerpts <= REPORT_LIMITS.excerpts) test.excerpt = copyOf(excerpt);
    const origin = frames[0] && { ...frames[0], file: this.#inTree(frames[0].file) ?? frames[0].file };
    const cause = test.standIn === "setup" ? causeOf(excerpt, origin, file) : undefined;
    test.message =
      clipped(cause ?? (this.#plain(message).trim() || withoutSource(excerpt)), MESSAGE_CHARS) || undefined;
  }

  #inTree(written: string | undefined): string | undefined {
    if (!written || written.length > REPORT_LIMITS.pathChars) return undefined;
    let file = this.#files.get(written);
    if (file === undefined) {
      const path = relativeTo(this.#root, this.#relative(written));
      const isRooted = written.includes(this.#root);
      file = NOT_IN_TREE.test(path) ? "" : ((isRooted ? undefined : this.tree?.endingIn(path)) ?? copyOf(path));
      this.#files.set(written, file);
    }
    return file || undefined;
  }

  /** Of a long text both ends are kept: the message is at one, and the stack at the other. */
  #plain(text: string): string {
    const half = DETAIL_CHARS / 2;
    const short = text.length > DETAIL_CHARS ? `${text.slice(0, half)}\n${text.slice(-half)}` : text;
    // pytest spells out the escape character, which XML does not allow.
    return this.#relative(printable(short.replaceAll("#x1B[", "\x1b[").replace(/\r\n?/g, "\n")));
  }

  #relative(text: string): string {
    return text.replaceAll(`file://${this.#root}`, "").replaceAll(this.#root, "");
  }

  #stable(name: string): string {
    return bounded(this.#relative(printable(name.normalize())).replace(/\s+/g, " ").trim());
  }
}

/** A runner's own words for a failed import, such as "test failed", say less than the error and its place. */
function causeOf(excerpt: string, origin: Place | undefined, file: string | undefined): string | undefined {
  const error = errorLineOf(excerpt);
  if (error === undefined || !origin || (origin.file === file && !isBuildFailure(excerpt))) return error;
  return `${clipped(error, MESSAGE_CHARS / 2)} (${origin.file}:${origin.line})`;
}

const CONTROL = /[^\P{Cc}\s]/gu;

function printable(text: string): string {
  return text.search(CONTROL) === -1 ? text : stripVTControlCharacters(text).replace(CONTROL, "\ufffd");
}

/** A slice would keep the whole report in memory. */
const copyOf = (text: string): string => Buffer.from(text).toString();

/** A long name ends in its hash, and so stays distinct. */
function bounded(name: string): string {
  return name.length > NAME_CHARS ? `${name.slice(0, NAME_CHARS - 13)}…${sha256(name).slice(-12)}` : name;
}
