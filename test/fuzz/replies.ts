import assert from "node:assert/strict";
import { parseReply } from "@veto/core";

export const seeds = () => [
  '{"pass": true, "score": 0.8, "reasons": ["ok", {"line": 3}], "next_hint": "ship"}',
  "I read f() { return 1; }.\n```json\n{ /* why */ pass: 'yes', score: '.5', // more\n}\n```\n",
  '<think>{"pass": false}</think>\n{"pass": 1, "p\\u0061ss": 1, "score": NaN}',
  'So far {"pass": "no"}\n</thinking> and `<think>` {"pass": []} <think>',
];

const approves = (reply, options?) => parseReply(reply, options).verdict?.pass === true;

/** No reply throws, nothing that follows a rejection turns it into an approval, and a draft never approves. */
export function fuzz(bytes) {
  const reply = bytes.toString();
  const { verdict, error } = parseReply(reply);
  assert.ok(error ? error.message !== "" : verdict.score >= 0 && verdict.score <= 1);
  assert.ok(!approves(reply, { bare: true }) || verdict.pass);
  assert.ok(!approves(`{"pass": false}\n${reply}`, { coerce: "lenient" }));
  if (!/<\/think/i.test(reply)) assert.ok(!approves(`<think>${reply}`) && !approves(`<think>${reply}</think>`));
}
