// What a filter can ask of a tenant's finished reviews, in this process's memory: Redis needs half a second to look at
// 100,000 rows. It only names candidates. Their rows come from Redis, and are held against the filter again.
//
// A row never changes. Rows are added anywhere, since reviews finish out of order, and dropped from the oldest end. So
// a block of neighbouring rows is still whole if its first row is there and its range holds as many rows as it does.
import { matchesFilter, normalizeRepo, searchTextOf } from "@veto/core";
import type { Redis } from "ioredis";
import { z } from "zod";
import { comparePositions, HASH_LENGTH, PREFIX } from "./layout.ts";
import { script, throwUnavailable } from "./lua.ts";
import { readRow } from "./reading.ts";
import type { Match, Search } from "./scan.ts";

const BLOCK_ROWS = 250;
/** What an entry takes besides its texts. */
const ENTRY_BYTES = 150;
const TOO_LARGE_FOR_MS = 3600_000;

interface Entry {
  position: string;
  tags: string;
  text: string;
  finishedMs: number;
}

/** Its range runs from its first entry to the next block's. The oldest and the newest block have an open end. */
interface Block {
  first: string;
  /** Oldest first. */
  entries: Entry[];
  bytes: number;
}

/** In: tenant, and each block's first position. Out: the rows in each block's range, or -1 if its first is gone. */
const countRows = script(
  z.array(z.int()),
  `
local key, counts = P .. "done:" .. ARGV[1], {}
for at = 2, #ARGV do
  local from, to = at == 2 and "-" or "[" .. ARGV[at], at == #ARGV and "+" or "(" .. ARGV[at + 1]
  counts[at - 1] = call("ZSCORE", key, ARGV[at]) and call("ZLEXCOUNT", key, from, to) or -1
end
return counts`,
);

export class SearchIndex {
  /** False until it is built, and while the reviews need more memory than it may have. */
  isReady = false;
  bytes = 0;
  readonly #redis: Redis;
  readonly #tenant: string;
  readonly #mostBytes: number;
  #blocks: Block[] = [];
  #tooLargeUntilMs = 0;
  #running: Promise<unknown> = Promise.resolve();
  #next: Promise<void> | undefined;

  constructor(redis: Redis, tenant: string, mostBytes: number) {
    this.#redis = redis;
    this.#tenant = tenant;
    this.#mostBytes = mostBytes;
  }

  /** Takes in all that had finished before this call. Calls that arrive during one refresh share the next. */
  refresh(): Promise<void> {
    this.#next ??= this.#running.then(() => {
      this.#next = undefined;
      return this.#update();
    });
    this.#running = this.#next.catch(() => undefined);
    return this.#next;
  }

  async find({ conditions, below, wanted }: Search): Promise<Match[]> {
    const matches: Match[] = [];
    const candidates = candidatesIn(this.#blocks, below, testFor(conditions));
    for (let isLeft = true; isLeft && matches.length < wanted; ) {
      const positions: string[] = [];
      while (isLeft && positions.length < wanted) {
        const next = candidates.next();
        if (next.done) isLeft = false;
        else positions.push(next.value);
      }
      matches.push(...(await this.#rowsAt(positions)).filter(({ row }) => matchesFilter(row, conditions)));
    }
    return matches;
  }

  async #update(): Promise<void> {
    if (Date.now() < this.#tooLargeUntilMs) return;
    const before = this.#blocks.length > 0 ? this.#blocks : [blockOf([])];
    const counts = await countRows(this.#redis, [this.#tenant, ...before.map(({ first }) => first)]);
    const blocks: Block[] = [];
    let bytes = 0;
    for (const [at, block] of before.entries()) {
      const next = before[at + 1];
      const isWhole = counts[at] === block.entries.length;
      const current = isWhole ? [block] : this.#read(at === 0 ? "-" : `[${block.first}`, next ? `(${next.first}` : "+");
      for await (const each of current) {
        blocks.push(each);
        bytes += each.bytes;
        if (bytes <= this.#mostBytes) continue;
        [this.#blocks, this.bytes, this.isReady] = [[], 0, false];
        this.#tooLargeUntilMs = Date.now() + TOO_LARGE_FOR_MS;
        return;
      }
    }
    [this.#blocks, this.bytes, this.isReady] = [blocks, bytes, true];
  }

  async *#read(from: string, to: string): AsyncGenerator<Block> {
    for (let start = from; ; ) {
      const positions = await this.#redis
        .zrangebylex(`${PREFIX}done:${this.#tenant}`, start, to, "LIMIT", 0, BLOCK_ROWS)
        .catch(throwUnavailable);
      const rows = await this.#rowsAt(positions);
      if (rows.length > 0) yield blockOf(rows.map(entryOf));
      if (positions.length < BLOCK_ROWS) return;
      start = `(${positions.at(-1)}`;
    }
  }

  async #rowsAt(positions: string[]): Promise<Match[]> {
    if (positions.length === 0) return [];
    const hashes = positions.map((position) => position.slice(-HASH_LENGTH));
    const texts = await this.#redis.hmget(`${PREFIX}rows:${this.#tenant}`, ...hashes).catch(throwUnavailable);
    return positions.flatMap((position, at) => (texts[at] ? { position, row: readRow(texts[at]) } : []));
  }
}

function* candidatesIn(blocks: Block[], below: string, test: (entry: Entry) => boolean): Generator<string> {
  let isBelow = below === "";
  for (const { first, entries } of blocks.toReversed()) {
    if (!isBelow && comparePositions(first, below) >= 0) continue;
    const left = isBelow ? entries : entries.filter(({ position }) => comparePositions(position, below) < 0);
    isBelow = true;
    for (const { position } of left.filter(test).reverse()) yield position;
  }
}

function blockOf(entries: Entry[]): Block {
  const sizes = entries.map(({ position, tags, text }) => ENTRY_BYTES + position.length + tags.length + text.length);
  return { first: entries[0]?.position ?? "", entries, bytes: sizes.reduce((sum, size) => sum + size, 0) };
}

/** Each tag is a letter for its field, and then the value. */
function entryOf({ position, row }: Match): Entry {
  const { kind, outcome, series = "", repo, reasons, labels = {}, finished_at = "" } = row;
  const tags = [
    `k${kind}`,
    `o${outcome}`,
    `s${series}`,
    `g${repo ? normalizeRepo(repo) : ""}`,
    ...reasons.flatMap(({ code, owner }) => [`r${code}`, `w${owner}`]),
    ...Object.entries(labels).flatMap(([key, value]) => [`l${key}`, `l${key}=${value}`]),
  ];
  return { position, tags: ["", ...tags, ""].join("\0"), text: searchTextOf(row), finishedMs: Date.parse(finished_at) };
}

function testFor(conditions: Search["conditions"]): (entry: Entry) => boolean {
  const { kind, outcome, series, repo, reason, owner, label = [], q = "", since, until } = conditions;
  const fields = { k: kind, o: outcome, s: series, g: repo && normalizeRepo(repo), r: reason?.toLowerCase(), w: owner };
  const tags = Object.entries({ ...fields, l: label }).flatMap(([letter, values]) =>
    [values].flat().flatMap((value) => (value ? `\0${letter}${value}\0` : [])),
  );
  const words = [...new Set(q.toLowerCase().split(/\s+/))].filter(Boolean);
  const [from, to] = [since ? new Date(since).toISOString() : "", until ? `${new Date(until).toISOString()}~` : "~"];
  const [fromMs, toMs] = [Date.parse(conditions.finished_since ?? ""), Date.parse(conditions.finished_until ?? "")];
  return (entry) =>
    !(entry.finishedMs < fromMs || entry.finishedMs > toMs || entry.position < from || entry.position > to) &&
    tags.every((tag) => entry.tags.includes(tag)) &&
    words.every((word) => entry.text.includes(word));
}
