import { expect, test } from "vitest";
import { Replicas } from "./replicas.ts";

const infoOf = (primary, ...lags) =>
  `${lags.map((lag, at) => `slave${at}:ip=::1,port=1,state=online,offset=9,lag=${lag}\r\n`).join("")}master_replid:${primary}\r\n`;

function neededAfter(...sightings) {
  const replicas = new Replicas();
  return sightings.map(([second, ...info]) => {
    replicas.see(infoOf(...info), second * 1000);
    return replicas.needed;
  });
}

test("a replica that has gone is waited for until a failover would be over, counted from when it was first missed", () => {
  expect(neededAfter([0, "a", 0, 1], [60, "a", 0], [69, "a", 0], [71, "a", 0], [72, "a", 0, 0])).toEqual([
    2, 2, 2, 1, 2,
  ]);
});

test("a new primary needs only its own replicas", () => {
  expect(neededAfter([0, "a", 0, 0], [1, "b", 0], [2, "c"])).toEqual([2, 1, 0]);
});

test("a silent replica stops counting, unless it is the last", () => {
  expect(neededAfter([0, "a", 0, 9], [1, "b", 9, 9])).toEqual([1, 1]);
});
