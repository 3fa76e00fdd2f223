import { expect, test } from "vitest";
import { commandsIn } from "./commands.ts";

test.for([
  "/veto merge",
  "\uFEFF/veto merge\r\n",
  "\n\n  /VETO  Merge  ",
  "/veto\u00a0merge.",
  "/veto merge\r\n\r\nThanks!",
])("%j asks for a merge", (body) => expect(commandsIn(body)).toEqual([{ verb: "merge", isFirst: false }]));

test.for(["> /veto merge", "```\n/veto merge\n```", "The test prints\n/veto merge", "`/veto merge`", "/vetomerge", ""])(
  "%j is no command",
  (body) => expect(commandsIn(body)).toEqual([]),
);

test.for(["/veto", "/veto approve", "/veto merge after the release", "/veto merge first thing tomorrow"])(
  "%j is not understood",
  (body) => expect(commandsIn(body)).toEqual([{ verb: "unknown" }]),
);

test("a sign-off's reason runs over lines, and another command may follow it", () => {
  expect(commandsIn("/veto sign-off Parcels now\r\n/veto merge\r\nround down")).toEqual([
    { verb: "signoff", why: "Parcels now round down" },
    { verb: "merge", isFirst: false },
  ]);
  expect(commandsIn("/veto signoff")).toEqual([{ verb: "signoff", why: "" }]);
});

test.for([
  "/veto signoff 3f9a1c0e It is meant",
  "/veto signoff `3F9A1C0E`: It is meant",
  "/veto signoff 3f9a1c0e\r\nIt is meant",
])("%j has a code", (body) =>
  expect(commandsIn(body)).toEqual([{ verb: "signoff", code: "3f9a1c0e", why: "It is meant" }]),
);

test("a hotfix and a withdrawal are commands", () => {
  expect(commandsIn("/veto merge First!\n/veto withdraw Misread")).toEqual([
    { verb: "merge", isFirst: true },
    { verb: "withdraw", why: "Misread" },
  ]);
});
