import { z } from "zod";

const CLOCK = { start: "00:00:00", end: "23:59:59.999" };

/** A day or a time, as a person types it. A day alone means its start or its end, in UTC. */
export function timeSchema(ofDay: keyof typeof CLOCK) {
  const toTime = (typed: string): string => {
    // An order other than year, month, day would be a guess.
    const day = /^(\d{4})[-/.](\d\d?)[-/.](\d\d?)$/.exec(typed);
    if (!day)
      return typed
        .toUpperCase()
        .replace(" ", "T")
        .replace(/(T\d\d:\d\d)(?=[Z+-])/, "$1:00");
    const parts = day.slice(1).map((part) => part.padStart(2, "0"));
    return `${parts.join("-")}T${CLOCK[ofDay]}Z`;
  };
  const error = "expected a date as YYYY-MM-DD, or a time as YYYY-MM-DDTHH:MM:SSZ";
  return z
    .string()
    .trim()
    .overwrite(toTime)
    .pipe(z.iso.datetime({ offset: true, error }));
}
