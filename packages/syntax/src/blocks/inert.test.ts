import { expect, test } from "vitest";
import { edited } from "../mutants/testing/edited.ts";
import { filesOf } from "../testing/files.ts";
import { whyCodeIsInert } from "./inert.ts";

const why = (path, before, after, others = {}) =>
  whyCodeIsInert(edited(path, before, after), filesOf({ ...others, [path]: after }));
const component = (markup, script, style) =>
  `<template>${markup}</template>\n<script>${script}</script>\n<style>${style}</style>\n`;
const HELPER = 'import { a } from "a";\nfunction old() { return a; }\n';

test.each([
  ["layout", "a.js", "f('a', (b + 1))", '// Calls\r\nf(\r\n  "a",\r\n  b + 1,\r\n);'],
  ["layout", "a.py", 'def f():\n  """Old."""\n  return 1', 'def f():\n    """New."""\n    return (1)  # one'],
  ["layout", "a.go", "package a\nvar a = 1", "// Package a.\npackage a\n\nvar a = 1\n"],
  ["layout", "a.rs", "fn a() {}", "/// Nothing.\nfn a() {\n}"],
  ["layout", "A.java", "class A {}", "/** A. */\nclass A {\n}"],
  ["layout", "a.vue", component("<p />", "f()", "p {}"), component("<p />", "f();", "b {}")],
  [
    "types",
    "a.ts",
    "export function f(a: any) { return a; }",
    'import type { A } from "a";\nexport interface B {}\nexport function f(a: A): A { return a; }',
  ],
  ["types", "a.py", "def f(a, b=1):\n  return a", "def f(a: int, b: int = 1) -> int:\n  return a"],
  ["logged", "a.js", "function f(a) { g(a); }", "function f(a) { logger.debug('got', a); g(a); }"],
  ["private", "a.js", `${HELPER}export const b = 1;`, "export const b = 1;"],
  ["private", "a.py", "def _old():\n  return 1\nb = 1", "b = 1"],
  ["private", "a.go", "package a\nfunc old() {}", "package a"],
  ["private", "a.rs", "fn old() {}\npub fn b() {}", "pub fn b() {}"],
  ["private", "A.java", "class A { private void old() {} }", "class A { }"],
])("it is %s when %s goes from %j to %j", async (word, ...file) => {
  expect(await why(...file)).toContain(word);
});

test.each([
  ["a value", "a.js", "f(1)", "f(2)"],
  ["a line end that ends a statement", "a.js", "function f() { return 1; }", "function f() { return\n1; }"],
  ["parentheses that group", "a.js", "(a + b) * c", "a + b * c"],
  ["a hole", "a.js", "[a,]", "[a,,]"],
  ["spaces in a string", "a.js", "f(`a b`)", "f(`a  b`)"],
  ["indentation", "a.py", "if a:\n  b()\nc()", "if a:\n  b()\n  c()"],
  ["a tuple's comma", "a.py", "a = (1,)", "a = (1)"],
  ["a doctest", "a.py", 'def f():\n  """>>> f()\n  1"""', 'def f():\n  """>>> f()\n  2"""'],
  ["code behind a carriage return", "a.py", "a = 1 # one", "a = 1 # one\rimport b"],
  ["code behind an escape", "A.java", "class A { // a\n}", "class A { // \\u000a int a;\n}"],
  ["a build tag", "a.go", "package a", "//go:build never\n\npackage a"],
  ["a template", "a.vue", component("{{ a }}", "f()", ""), component("{{ b }}", "f()", "")],
  ["any", "a.ts", "let a: number", "let a: any"],
  ["a lost annotation", "a.ts", "function f(a: number) {}", "function f(a) {}"],
  ["a cast", "a.ts", "f(a)", "f(a!)"],
  ["an enum", "a.ts", "enum A { B }", "enum A { C, B }"],
  ["a field's type", "a.py", "class A(Model):\n  n: int", "class A(Model):\n  n: str"],
  ["a route's type", "a.py", "@app.get\ndef f(n: int): pass", "@app.get\ndef f(n: str): pass"],
  ["a type that is compiled", "a.go", "package a\nvar a int64", "package a\nvar a int8"],
  ["output", "a.py", "print(1)", "print(2)"],
  ["logging with an effect", "a.js", "f();", "f(); logger.info(drop());"],
  ["logging of a secret", "a.js", "f();", "f(); logger.info(user.password);"],
  ["an exported function", "a.js", "export function old() {}\nf();", "f();"],
  ["a function that is used", "a.js", `${HELPER}export const b = old;`, "export const b = old;"],
  ["a value that is made by a call", "a.js", "const old = start();\nexport {};", "export {};"],
  ["a function that is registered", "a.py", "@route\ndef _old(): pass\nb = 1", "b = 1"],
  ["a function that another file uses", "a.go", "package a\nfunc old() {}", "package a", { "b.go": "var b = old" }],
  ["a syntax error", "a.js", "f(", "f( "],
])("%s is not inert, in %s", async (_, ...file) => {
  expect(await why(...file)).toBeUndefined();
});
