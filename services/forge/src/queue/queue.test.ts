import fc from "fast-check";
import { expect, test } from "vitest";
import { newRun } from "../run.ts";
import { enter, givePlace, halveWindow, land, leave, newQueue, nextMove, speculate, WINDOW } from "./queue.ts";

/** A commit is named after its tree, which is the list of the heads that are merged into it. */
const treeOf = ({ base, after, head }) => [base, ...after, head].join("+");

function queueOf(heads, window = WINDOW.first) {
  const queue = { ...newQueue("main"), window };
  for (const [number, head] of [...heads].entries()) enter(queue, { number, head, order: number, hasPlace: true });
  return plan(queue);
}

function plan(queue, nowMs = 0) {
  speculate(queue, nowMs, ({ head }, after) => newRun({ head, after, base: queue.tip, branch: "main" }));
  return queue;
}

function finish(queue, head, kind, rest = {}) {
  const { build } = queue.entries.find((entry) => entry.head === head);
  build.result = { kind, tree: treeOf(build), codes: [], ...rest };
  return plan(queue);
}

function merge(queue, { isSquash = false, tree = undefined } = {}) {
  const { entry, build } = nextMove(queue);
  const hash = tree ?? `${queue.tip}+${entry.head}`;
  const parents = isSquash ? [queue.tip] : [queue.tip, entry.head];
  const isAsTested = land(queue, { ...entry, tip: queue.tip, build }, { hash, tree: hash, parents });
  plan(queue);
  return isAsTested;
}

const trees = ({ entries }) => entries.map(({ build }) => build && treeOf(build));
const ids = ({ entries }) => entries.map(({ build }) => build?.id);

test("each entry of the window is tested on top of those ahead, and a landing keeps their builds and widens it", () => {
  const queue = queueOf("abcde", 3);
  expect(trees(queue)).toEqual(["main+a", "main+a+b", "main+a+b+c", undefined, undefined]);
  const before = ids(queue);
  expect(nextMove(finish(queue, "b", "passed"))).toBeUndefined();
  expect(merge(finish(queue, "a", "passed"))).toBe(true);
  expect(ids(queue).slice(0, 2)).toEqual(before.slice(1, 3));
  expect([queue.window, trees(queue).at(-1)]).toEqual([4, "main+a+b+c+d+e"]);
});

test("those behind a rejected entry are rebuilt at once, and it is tested again if one ahead leaves", () => {
  const queue = finish(queueOf("abc"), "b", "rejected");
  expect([trees(queue)[2], nextMove(queue)]).toEqual(["main+a+c", undefined]);
  leave(queue, 0);
  expect(trees(plan(queue))).toEqual(["main+b", "main+b+c"]);
  expect(nextMove(finish(queue, "b", "rejected")).move).toBe("evict");
});

test("nothing is built behind an entry that is not ready", () => {
  const queue = queueOf("abc", 0);
  queue.window = 3;
  speculate(queue, 0, ({ head }, after) => (head === "b" ? undefined : newRun({ head, after, base: "main" })));
  expect(trees(queue)).toEqual(["main+a", undefined, undefined]);
});

test("an entry with no place holds up nobody, and takes one behind those that are being built", () => {
  const queue = queueOf("ab");
  enter(queue, { number: 8, head: "x", order: -1 });
  expect(nextMove(finish(queue, "a", "passed")).entry.head).toBe("a");
  givePlace(queue, queue.entries[0]);
  expect(trees(plan(queue))).toEqual(["main+a", "main+a+b", "main+a+b+x"]);
  enter(queue, { number: 8, isFirst: true });
  expect(trees(plan(queue))).toEqual(["main+x", "main+x+a", "main+x+a+b"]);
});

test("an entry whose build keeps ending in a fault lets the others by, and leaves once Veto gives up", () => {
  const queue = queueOf("ab");
  for (let round = 0; round < 3; round += 1) finish(queue, "a", "fault", { retryAtMs: 0 });
  expect([trees(queue), queue.entries[0].faults]).toEqual([[undefined, "main+b"], 3]);
  expect(nextMove(finish(queue, "b", "fault")).move).toBe("evict");
});

/** Plays a queue whose builds all pass by reuse, while whole runs fail with `culprit`. */
function playWithReuse(heads, culprit) {
  const [queue, landed, whole] = [queueOf(heads), [], []];
  while (queue.entries.length > 0) {
    const { head, build } = queue.entries.find((one) => one.build && !one.build.result) ?? {};
    const next = nextMove(queue);
    if (next?.move === "evict") plan(queue, leave(queue, next.entry.number) && 0);
    else if (next) landed.push(next.entry.head) && merge(queue);
    else if (!build.isWhole) finish(queue, head, "passed", { isReused: true });
    else whole.push(head) && finish(queue, head, treeOf(build).split("+").includes(culprit) ? "rejected" : "passed");
  }
  return { landed, whole };
}

test("40 entries land after a whole run of each group's last", () => {
  const heads = Array.from({ length: 40 }, (_, at) => `p${at + 1}`);
  const { landed, whole } = playWithReuse(heads);
  expect(landed).toEqual(heads);
  expect(whole).toEqual(["p16", "p40"]);
});

test.for([..."adgp"])("a failure that only a whole run sees is traced to its entry %s, by halving", (culprit) => {
  const heads = [..."abcdefghijklmnop"];
  const { landed, whole } = playWithReuse(heads, culprit);
  expect(landed).toEqual(heads.filter((head) => head !== culprit));
  expect(whole.length).toBeLessThanOrEqual(7);
});

test("the window halves, but never closes", () => {
  const queue = queueOf("", 5);
  expect([1, 2, 3].map(() => halveWindow(queue) ?? queue.window)).toEqual([2, 1, 1]);
});

test("a fault of the environment takes nobody out, and only that build runs again, after its pause", () => {
  const queue = finish(queueOf("ab"), "a", "fault", { retryAtMs: 10 });
  const [first, second] = ids(queue);
  expect([nextMove(queue), ids(plan(queue, 9))]).toEqual([undefined, [first, second]]);
  expect(ids(plan(queue, 10))).toEqual([expect.not.stringMatching(first), second]);
});

test("a landing with another tree than was tested is reported, and rebuilds everything", () => {
  const queue = finish(finish(queueOf("ab"), "b", "passed"), "a", "passed");
  expect(merge(queue, { tree: "main+x+a" })).toBe(false);
  expect([trees(queue), nextMove(queue)]).toEqual([["main+x+a+b"], undefined]);
});

test.for([
  ["after_changes_policy", false, undefined],
  ["after_shares_history", true, undefined],
  ["after_shares_history", false, "land"],
])("a build with %s, behind a squash: %s, leads to %s", ([code, isSquash, move]) => {
  const queue = finish(finish(queueOf("ab"), "b", "passed", { codes: [code] }), "a", "passed");
  merge(queue, { isSquash });
  expect(nextMove(queue)?.move).toBe(move);
});

test("entries stand in the order of their comments, and asking twice changes nothing", () => {
  const queue = newQueue("main");
  for (const [number, order] of [
    [1, 30],
    [2, 10],
    [3, 20],
    [2, 40],
  ])
    enter(queue, { number, order });
  expect(queue.entries.map(({ number }) => number)).toEqual([2, 3, 1]);
});

test("in any order of results, faults and pushes, exactly the good entries land, each with a tree that passed", () => {
  const fails = (tree) => /\+X/.test(tree) || (/\+p/.test(tree) && /\+q/.test(tree));
  const events = fc.infiniteStream(fc.tuple(fc.nat(20), fc.nat(9)), { noHistory: true });
  const property = fc.property(fc.shuffledSubarray([..."abcdXpq"], { minLength: 1 }), events, (heads, stream) => {
    const queue = queueOf(heads, 3);
    const landed = [];
    while (queue.entries.length > 0) {
      const [event, choice] = stream.next().value;
      const running = queue.entries.filter(({ build }) => build && !build.result);
      const { head, build } = running[choice % running.length] ?? {};
      const next = nextMove(queue);
      if (event === 13) queue.tip += "+1";
      else if (build && event % 2 === 0) {
        const kind = fails(treeOf({ ...build, head: "" })) ? "stopped" : fails(treeOf(build)) ? "rejected" : "passed";
        finish(queue, head, ...(event === 8 && build.faults < 2 ? ["fault", { retryAtMs: 0 }] : [kind]));
      } else if (next?.move === "evict") halveWindow(queue, leave(queue, next.entry.number));
      else if (next) {
        landed.push(next.entry.head);
        expect([merge(queue), fails(queue.tip)]).toEqual([true, false]);
      }
      plan(queue);
    }
    const good = [];
    for (const head of heads) if (!fails(["", ...good, head].join("+"))) good.push(head);
    expect(landed).toEqual(good);
  });
  fc.assert(property, { seed: 15, numRuns: 200 });
});
