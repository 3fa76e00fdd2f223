import { InputError, manifestSchema } from "@veto/core";
import type { Observation } from "../observation.ts";
import { forEachLine, MAX_LINE_BYTES, type Position } from "./lines.ts";
import { isEntry, type LogFormat, levelOf, observeLogEntry } from "./log-entry.ts";
import { MAC_REPORT, observeMacCandidates } from "./mac-report.ts";
import { observeManifest } from "./manifest.ts";

export const LINE_RESULTS = ["failure", "ignored", "malformed"] as const;
export type LineResult = (typeof LINE_RESULTS)[number];

/** What was read from one source in one cycle. */
export interface Reading extends Record<LineResult, number> {
  name: string;
  /** The numbers of the first few; in a mac report, of its candidates. */
  malformed_lines: number[];
  /** Lines that were ignored for want of a level. */
  no_level: number;
}

export interface ReaderOptions {
  format: LogFormat;
  /** Says whether the observation counts. */
  observe(observation: Observation): boolean;
  /** A later cycle goes on from here, so half a line at the end may be one that is still being written. */
  resumes: boolean;
}

const NUMBERS_KEPT = 20;
const MAX_DOCUMENT_BYTES = 4 * MAX_LINE_BYTES;

/** Turns one source into observations, and counts its lines. */
export class Reader {
  readonly reading: Reading;
  readonly #options: ReaderOptions;
  #firstProblem: string | undefined;

  constructor(name: string, options: ReaderOptions) {
    this.reading = { name, failure: 0, ignored: 0, malformed: 0, malformed_lines: [], no_level: 0 };
    this.#options = options;
  }

  /** Reads JSON Lines, or one indented document, from `position` on, and moves it. Throws InputError. */
  async read(chunks: AsyncIterable<Buffer>, position: Position): Promise<void> {
    const fromStart = position.offset === 0;
    let document: string[] | undefined;
    let mayOpen = fromStart;
    const onLine = (line: string | undefined): void => {
      const text = line?.trim();
      if (text === "") return;
      if (document?.length === 1 && !text?.startsWith('"')) {
        this.#malformed(position.line - 1);
        document = undefined;
      }
      if (mayOpen && text === "{") document = [text];
      else if (!document) this.#value(parse(text), position.line);
      else if (text !== undefined && position.offset < MAX_DOCUMENT_BYTES) document.push(text);
      else throw new InputError(`${this.reading.name}: one document is at most ${MAX_DOCUMENT_BYTES >> 20} MB`);
      mayOpen = false;
    };

    const rest = await forEachLine(chunks, position, onLine);
    const { failure, ignored } = this.reading;
    const isLog = !fromStart || failure + ignored > 0 || rest.text?.trimStart().startsWith("{");
    if (document || !this.#options.resumes || !isLog || isEntry(parse(rest.text?.trim()))) {
      onLine(rest.text);
      position.offset += rest.bytes;
    }
    if (document) this.#document(document.join("\n"));
    if (fromStart) this.#refuseIfAllMalformed();
  }

  take(observations: Observation[]): void {
    const counted = observations.filter(this.#options.observe);
    this.reading[counted.length > 0 ? "failure" : "ignored"] += 1;
  }

  #value(value: unknown, line: number): void {
    if (!isEntry(value)) {
      this.#malformed(line);
    } else if (value.schema === MAC_REPORT) {
      this.#macReport(value.candidates, line);
    } else if (value.schema === "veto.manifest.v1") {
      const { data } = manifestSchema.safeParse(value);
      if (data) this.take(observeManifest(data));
      else this.#malformed(line, `line ${line} is not a whole manifest`);
    } else {
      const observation = observeLogEntry(value, this.#options.format, this.reading.name, line);
      if (!observation && levelOf(value, this.#options.format) === undefined) this.reading.no_level += 1;
      this.take(observation ? [observation] : []);
    }
  }

  #macReport(candidates: unknown, line: number): void {
    if (!Array.isArray(candidates)) {
      this.#malformed(line, "the mac scan report has no list of candidates");
      return;
    }
    for (const [index, result] of observeMacCandidates(candidates, this.reading.name).entries()) {
      if (result === "ignored") this.take([]);
      else if ("problem" in result) this.#malformed(index + 1, result.problem);
      else this.take([result]);
    }
  }

  #document(text: string): void {
    const value = parse(text);
    if (!value)
      throw new InputError(`${this.reading.name}: an indented document must be whole JSON, and alone in its file`);
    this.#value(value, 1);
  }

  #malformed(line: number, problem?: string): void {
    this.#firstProblem ??= problem ?? `line ${line} is not one JSON object in UTF-8`;
    this.reading.malformed += 1;
    if (this.reading.malformed_lines.length < NUMBERS_KEPT) this.reading.malformed_lines.push(line);
  }

  #refuseIfAllMalformed(): void {
    const { name, failure, ignored, malformed } = this.reading;
    if (malformed === 0 || failure + ignored > 0) return;
    throw new InputError(
      `${name}: all of it is malformed: ${this.#firstProblem}. Expected JSON Lines, or a mac scan report`,
    );
  }
}

function parse(text: string | undefined): unknown {
  // An exception costs more than a parse, and a log of plain text would throw one for each line.
  if (!text?.startsWith("{")) return undefined;
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
