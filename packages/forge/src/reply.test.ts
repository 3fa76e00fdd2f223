import { parseReply } from "@veto/core";
import { expect, test } from "vitest";
import { readStanding } from "./reply.ts";

let serial = 0;
const review = (stance, body = "", rest = {}) => ({
  id: ++serial,
  author: "Judge",
  head: "new",
  stance,
  body,
  ...rest,
});
const standing = (reviews, kept?) => readStanding(reviews, "judge", { heads: ["new"], kept });
const read = (...reviews) => {
  const { reply } = standing(reviews);
  return reply && (parseReply(reply).verdict ?? "invalid");
};

test("the reviewer's last word on this head counts, and small talk does not replace it", () => {
  expect(read(review("rejects", "No"), review("approves"), review("comments", "Thanks"))).toMatchObject({ pass: true });
  expect(read(review("approves"), review("rejects", "Too slow"))).toMatchObject({ pass: false, reasons: ["Too slow"] });
});

test("an approval of an earlier head, or by another account, is no reply", () => {
  expect(read(review("approves", "", { head: "old" }), review("approves", "", { author: "other" }))).toBeUndefined();
});

test("a verdict in the text is read, but never turns a request for changes into an approval", () => {
  expect(read(review("comments", 'Fine. {"pass": true, "score": 0.8}'))).toMatchObject({ pass: true, score: 0.8 });
  expect(read(review("approves", '{"pass": false}'))).toMatchObject({ pass: false });
  expect(read(review("approves", '{"pass": tr'))).toBe("invalid");
  expect(read(review("rejects", '{"pass": true}'))).toMatchObject({ pass: false });
  expect(read(review("rejects", '{"pass": false, "score": 0.2}'))).toMatchObject({ pass: false, score: 0.2 });
});

test("a rejection stands through a push and through quoted code, until the reviewer approves", () => {
  const quote = () => review("comments", "The matcher should `return { pass: true }` here");
  const rejection = review("rejects", "No", { head: "old" });
  expect(read(quote())).toBeUndefined();
  expect(read(rejection, quote(), review("comments", '{"pass": true}'))).toMatchObject({ pass: false });
  expect(read(rejection, review("approves", "", { head: "old" }))).toBeUndefined();
});

test("a reviewer that only comments lifts its verdict with a bare one, in a note that nobody can have edited", () => {
  const no = review("comments", '{"pass": false}', { mayBeEdited: true });
  expect(read(no)).toMatchObject({ pass: false });
  expect(read(no, review("comments", 'It logs {"pass": true} twice'))).toMatchObject({ pass: false });
  expect(read(no, review("comments", '{"pass": true}', { mayBeEdited: true }))).toMatchObject({ pass: false });
  expect(read(no, review("comments", '```json\n{"pass": true}\n```'))).toMatchObject({ pass: true });
});

test("a rejection that someone dismisses or deletes still stands", () => {
  const earlier = review("approves");
  const { rejection } = standing([earlier, review("rejects", "No")]);
  expect(standing([earlier], rejection).rejection).toBe(rejection);
  expect(standing([earlier, review("approves")], rejection).rejection).toBeUndefined();
});
