// Veto's diff parser against npm's, on real diffs. Each is given what it takes: Veto bytes, the others decoded text.
import { fileURLToPath } from "node:url";
import { parsePatch } from "diff";
import { build } from "esbuild";
import gitDiffParser from "gitdiff-parser";
import parseDiffOfNpm from "parse-diff";
import { loadCorpus } from "./diff-corpus.mjs";

const ROUNDS = 5;
const MB = 1024 * 1024;
const RIVALS = {
  diff: parsePatch,
  "gitdiff-parser": (text) => gitDiffParser.parse(text),
  "parse-diff": parseDiffOfNpm,
};

export default async function benchmark() {
  const { parseDiff } = await loadParser();
  const corpus = loadCorpus();
  return [agreement(parseDiff, corpus), speed(parseDiff, corpus)];
}

async function loadParser() {
  const entry = fileURLToPath(new URL("../packages/diff/src/index.ts", import.meta.url));
  const { outputFiles } = await build({ entryPoints: [entry], bundle: true, format: "esm", write: false });
  return import(`data:text/javascript;base64,${Buffer.from(outputFiles[0].contents).toString("base64")}`);
}

function agreement(parseDiff, corpus) {
  let total = 0;
  let agreed = 0;
  for (const { diff, numstat } of corpus) {
    const { files = [] } = parseDiff(diff);
    const rows = [...numstat.matchAll(/(\d+|-)\t(\d+|-)\t(?:\0([^\0]*)\0)?([^\0]*)\0/g)];
    total += Math.max(rows.length, files.length);
    agreed += rows.filter((row, index) => files[index] && agrees(files[index], row)).length;
  }
  return {
    work: "Paths and counts of real file diffs",
    baseline: `git diff --numstat: ${total} files`,
    measured: `${agreed} agree`,
    reach: "all, and at least 1,000",
    holds: agreed === total && total >= 1000,
  };
}

function agrees(file, [, added, removed, oldPath, path]) {
  const counts = file.binary ? "- -" : `${file.added} ${file.removed}`;
  return counts === `${added} ${removed}` && file.path === path && (file.oldPath ?? path) === (oldPath ?? path);
}

function speed(parseDiff, corpus) {
  const buffers = corpus.map(({ diff }) => diff);
  const texts = buffers.map(String);
  const megabytes = buffers.reduce((sum, { length }) => sum + length, 0) / MB;
  const entrants = [["veto", parseDiff, buffers], ...Object.entries(RIVALS).map((rival) => [...rival, texts])];
  const rates = new Map();
  // Taking turns spreads a busy moment of the machine over all of them.
  for (let round = 0; round < ROUNDS; round += 1) {
    for (const [name, parse, inputs] of entrants) {
      const started = performance.now();
      for (const input of inputs) parse(input);
      rates.set(name, Math.max(rates.get(name) ?? 0, (1000 * megabytes) / (performance.now() - started)));
    }
  }
  const [fastest] = Object.keys(RIVALS).sort((a, b) => rates.get(b) - rates.get(a));
  const ratio = rates.get("veto") / rates.get(fastest);
  return {
    work: `Parsing ${Math.round(megabytes)} MB of real diffs`,
    baseline: `${fastest}, the fastest of three: ${Math.round(rates.get(fastest))} MB/s`,
    measured: `${Math.round(rates.get("veto"))} MB/s, ${ratio.toFixed(1)} times as fast`,
    reach: "1.5 times as fast",
    holds: ratio >= 1.5 && megabytes >= 50,
  };
}
