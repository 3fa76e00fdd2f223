import { wordsOf } from "../shell.ts";
import { isVariable, programOf } from "./invocation.ts";

/** `left` cannot work in a review, or serves no purpose there. `other` may prepare the tests, or be a test. */
export type Kind = "build" | "lint" | "types" | "left" | "other";

const BY_COMMAND: [Kind, RegExp][] = [
  ["left", /^(aud|codecov|coveralls|snyk|(npm|pnpm|yarn)\S* audit|(nyc|c8) (report|check-coverage)|echo [^>|]*$)( |$)/],
  ["types", /^(tsd|tstyche|dtslint|flow|attw|svelte-check|(vue-)?tsc .*--noEmit)( |$)/],
  [
    "lint",
    /^(eslint|eclint|evalmd|xo|(semi|ts-)?standard|jshint|jscs|tslint|prettier|biome|oxlint|dprint|stylelint|markdownlint\S*|publint|knip|gts (lint|check))( |$)/,
  ],
  ["build", /^(tsc|tsup|tsdown|tshy|babel|rollup|webpack|esbuild|swc|unbuild|microbundle|node-gyp|vite build)( |$)/],
];
const BY_SCRIPT: [Kind, RegExp][] = [
  ["types", /type-?check|check-?types|(^|[:_-])(types?|typescript|tsc)([:_-]|$)/i],
  ["lint", /lint|format|prettier|style/i],
  ["build", /build|compile|bundle/i],
];

/** What a command is for, by its program or else by the name of its script. */
export function kindOf(command: string, script: string, emitsNothing: (command: string) => boolean): Kind {
  const words = wordsOf(command.replace(/^(npx( +--?\S+)*|(pnpm|yarn) exec|cross-env) +/, ""));
  const [program, ...rest] = words.slice(
    Math.max(
      0,
      words.findIndex((word) => !isVariable(word)),
    ),
  );
  const plain = [programOf(program), ...rest].join(" ");
  if (/^(vue-)?tsc( |$)/.test(plain) && emitsNothing(plain)) return "types";
  const known = BY_COMMAND.find(([, pattern]) => pattern.test(plain));
  return (known ?? BY_SCRIPT.find(([, pattern]) => pattern.test(script)))?.[0] ?? "other";
}
