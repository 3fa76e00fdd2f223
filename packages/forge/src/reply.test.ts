import { parseReply } from "@veto/core";
import { expect, test } from "vitest";
import { replyOf } from "./reply.ts";

const pull = { head: "new", author: "author" };
const review = (stance, body = "", rest = {}) => ({ author: "Judge", head: "new", stance, body, ...rest });
const read = (...reviews) => {
  const reply = replyOf(reviews, "judge", pull);
  return reply && (parseReply(reply).verdict ?? "invalid");
};

test("the reviewer's last word on this head counts, and small talk does not replace it", () => {
  expect(read(review("rejects", "No"), review("approves"), review("comments", "Thanks"))).toMatchObject({ pass: true });
  expect(read(review("approves"), review("rejects", "Too slow"))).toMatchObject({ pass: false, reasons: ["Too slow"] });
});

test("a review of an earlier head, by another account or by the author is no reply", () => {
  expect(read(review("approves", "", { head: "old" }), review("approves", "", { author: "other" }))).toBeUndefined();
  expect(replyOf([review("approves")], "judge", { ...pull, author: "JUDGE" })).toBeUndefined();
});

test("a verdict in the text is read, but never turns a request for changes into an approval", () => {
  expect(read(review("comments", 'Fine. {"pass": true, "score": 0.8}'))).toMatchObject({ pass: true, score: 0.8 });
  expect(read(review("approves", '{"pass": false}'))).toMatchObject({ pass: false });
  expect(read(review("approves", '{"pass": tr'))).toBe("invalid");
  expect(read(review("rejects", '{"pass": true}'))).toMatchObject({ pass: false });
  expect(read(review("rejects", '{"pass": false, "score": 0.2}'))).toMatchObject({ pass: false, score: 0.2 });
});
