import { expect, test } from "vitest";
import { seen } from "./check.ts";

const messageOf = (...messages) =>
  seen(
    messages.map((message) => ({ code: "tests_failed", message })),
    "all is well",
  ).message;

test("several objections read as sentences, with one full stop between them", () => {
  expect(messageOf("a fails", "b fails. Run it again.", "c fails")).toBe("a fails. b fails. Run it again. c fails");
  expect(messageOf("a fails")).toBe("a fails");
  expect(messageOf()).toBe("all is well");
});
