import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { edited } from "../mutants/testing/edited.ts";
import { runIn, scratchProject } from "../testing/run.ts";
import { blocksRun, probe } from "./blocks.ts";

// In each sample, the lines that say UNRUN begin the blocks that never run and are not exempt.
const SCRIPT = `function ship(grams, rush) {
  if (grams < 0) throw new Error("negative");
  if (rush) return 900 // UNRUN
  else if (grams === 0) return 0 // no semicolon
  let cents = grams > 500
    ? 500
    : 250; // UNRUN
  switch (cents) {
    case 1:
    case 500: cents += 1; break;
    default: cents = 0; // UNRUN
  }
  try {
    cents += JSON.parse("1");
  } catch { // UNRUN
  }
  for (const fee of [1].slice(1)) cents += fee; // UNRUN
  if (cents > 0) return [cents].map((it) => ({ it })).length + cents;
  return -1; // UNRUN
}
const refund = (cents) => cents * 2; // UNRUN
const report = (error) => [error].forEach((it) => { console.error(it); });
`;
const CALLS = "console.log(ship(0, false), ship(600, false), typeof refund, report(''));\n";
const TYPED = SCRIPT.replace("(grams, rush)", "(grams: number, rush: boolean)")
  .replace("(cents) =>", "(cents: number) =>")
  .replace("(error) =>", "(error: string) =>");

const PYTHON = `# coding: utf-8
"""Prices."""
from __future__ import annotations
try:
    import json
except ImportError:
    json = None


class Parcel:
    def ship(self, grams):
        """In cents."""
        if grams < 0:
            raise ValueError("negative")
        elif grams == 0: return 0
        try:
            cents = (500 if grams > 500 else
                     250)  # UNRUN
        except KeyError:  # UNRUN
            cents = 1
        for fee in []:  # UNRUN
            cents += fee
        if cents:
            return (lambda: cents)()
        return -1  # UNRUN

    def refund(self, cents):  # UNRUN
        return cents * 2


print(Parcel().ship(0), Parcel().ship(600), __doc__, Parcel.ship.__doc__)
`;

const GO = `package main

import ("fmt"; "strconv")

func ship(text string) (int, error) {
	grams, err := strconv.Atoi(text)
	if err != nil {
		return 0, fmt.Errorf("no weight: %w", err)
	}
	switch {
	case grams > 500:
		grams = func() int { return 500 }()
	default: // UNRUN
		grams = 250
	}
	if grams > 0 {
		return grams, nil
	} else { // UNRUN
		return -1, nil
	}
}

func refund(cents int) int { return cents * 2 } // UNRUN

func main() { fmt.Println(ship("600")) }
`;

const RUST = `#![deny(warnings, rust_2018_idioms)]
const fn step(n: u32) -> u32 { if n > 0 { n * 2 } else { 1 } }
const STEP: u32 = step(1);
fn ship(text: &str) -> Result<u32, String> {
    let grams: u32 = text.parse().map_err(|_| text.to_string())?; // UNRUN
    let cents = match grams {
        0 => return Err("empty".into()),
        1 => { grams + 1 } // UNRUN
        _ => 500,
    };
    if cents > 0 { return Ok(cents + STEP); }
    Ok(cents + 1) // UNRUN
}
fn main() { println!("{:?}", ship("600")); }
`;

const JAVA = `public class Main {
  static final int STEP = true ? 1 : 2;
  final int grams;
  Main() { this(600); }
  Main(int grams) { super(); this.grams = grams; }
  int ship(Object unit) {
    int cents = grams > 500
      ? 500
      : 250; // UNRUN
    cents += unit instanceof String name ? name.length() : 0;
    cents += switch (cents) {
      case 1 -> 7; // UNRUN
      default -> STEP;
    };
    switch (cents) {
      case 2 -> cents++; // UNRUN
      default -> { cents--; }
    }
    try {
      Runnable nothing = () -> Integer.parseInt("1");
      nothing.run();
    } catch (NumberFormatException error) { // UNRUN
      cents = 0;
    }
    if (cents > 0) return cents;
    return -1; // UNRUN
  }
  public static void main(String[] args) { System.out.println(new Main().ship("g")); }
}
`;

const EXPORTED = `${SCRIPT}module.exports = { ship, refund, report };\n`;
const suite = (head) =>
  `${head}\ntest("ships", () => { report(""); expect([ship(0), ship(600)]).toEqual([0, 503]); });`;
const STRICT = "--strict --noUnusedLocals --noImplicitReturns --types '' --lib es2020,dom --target es2020";

test.each([
  ["CommonJS", "a.cjs", `#!/usr/bin/env node\n"use strict"\n${SCRIPT}${CALLS}`, "node a.cjs"],
  ["a module with CRLF", "a.mjs", (SCRIPT + CALLS).replaceAll("\n", "\r\n"), "node a.mjs"],
  ["strict TypeScript", "a.ts", TYPED + CALLS, `tsc ${STRICT} a.ts && node a.js`],
  [
    "jest, with fs mocked",
    "a.js",
    EXPORTED,
    "jest -i --silent --no-cache >/dev/null 2>&1",
    { "a.test.js": suite('jest.mock("fs"); const { ship, report } = require("./a.js");') },
  ],
  [
    "vitest",
    "a.mjs",
    `${SCRIPT}export { ship, refund, report };`,
    "vitest run --no-cache --globals >/dev/null 2>&1",
    { "a.test.mjs": suite('import { ship, report } from "./a.mjs"; vi.mock("node:fs");') },
  ],
  [
    "a Vue component's script",
    "a.vue",
    `<template><p /></template>\n<script setup>\n${SCRIPT}${CALLS}</script>\n`,
    "sed '/^<template/d; s/<.*script[a-z ]*>//' a.vue | node",
  ],
  ["Python", "a.py", PYTHON, "python3 a.py"],
  ["Go", "a.go", GO, "go run a.go"],
  ["Rust", "a.rs", RUST, "rustc --edition 2021 a.rs && ./a"],
  ["Java", "Main.java", JAVA, "java Main.java"],
])("in %s, the probes show which blocks run", { timeout: 120_000 }, async (_, path, text, command, others = {}) => {
  const cwd = scratchProject();
  const log = join(cwd, "probes.log");
  const { blocks, texts, unread } = await probe([edited(path, undefined, text)], log);
  expect(unread).toEqual([]);
  const plain = command.includes("/dev/null") ? { status: 0, output: "" } : runIn(cwd, { [path]: text }, command);
  expect(runIn(cwd, { ...others, [path]: texts.get(path) }, command), texts.get(path)).toEqual({ ...plain, status: 0 });

  const run = blocksRun(existsSync(log) ? readFileSync(log, "utf8") : "");
  const unrun = blocks.filter(({ id, exempt, hasProbe }) => hasProbe && !exempt && !run.has(id));
  const marked = text.split("\n").flatMap((line, index) => (line.includes("UNRUN") ? index + 1 : []));
  expect(unrun.map(({ line }) => line).sort((a, b) => a - b)).toEqual(marked);
});
