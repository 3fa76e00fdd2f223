import { expect, test } from "vitest";
import { commandsIn } from "./commands.ts";

test.for([
  "/veto merge",
  "\uFEFF/veto merge\r\n",
  "\n\n  /VETO  Merge  ",
  "/veto\u00a0merge.",
  "/veto merge\r\n\r\nThanks!",
])("%j asks for a merge", (body) => expect(commandsIn(body)).toEqual([{ verb: "merge" }]));

test.for(["> /veto merge", "```\n/veto merge\n```", "The test prints\n/veto merge", "`/veto merge`", "/vetomerge", ""])(
  "%j is no command",
  (body) => expect(commandsIn(body)).toEqual([]),
);

test.for(["/veto", "/veto approve", "/veto merge after the release"])("%j is not understood", (body) =>
  expect(commandsIn(body)).toEqual([{ verb: "unknown" }]),
);

test("a sign-off's reason runs over lines, and another command may follow it", () => {
  expect(commandsIn("/veto sign-off Parcels now\r\n/veto merge\r\nround down")).toEqual([
    { verb: "signoff", why: "Parcels now round down" },
    { verb: "merge" },
  ]);
  expect(commandsIn("/veto signoff")).toEqual([{ verb: "signoff", why: "" }]);
});
