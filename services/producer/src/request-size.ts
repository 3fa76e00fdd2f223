import { LIMITS, TooLargeError } from "@veto/core";

const [QUOTE, BACKSLASH, COMMA, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from('"\\,[]{}');

/** Counts the tasks and values of a body before it is parsed, which takes thirty times its size for a list of `{}`. */
export function assertWithinLimits(body: Buffer | null): void {
  let [depth, tasks, valuesInTask, values] = [0, 1, 0, 0];
  let isList = false;
  for (let at = 0; body && at < body.length; at += 1) {
    const byte = body[at];
    if (byte === QUOTE) {
      for (at += 1; at < body.length && body[at] !== QUOTE; at += body[at] === BACKSLASH ? 2 : 1);
    } else if (byte === CLOSE_LIST || byte === CLOSE_OBJECT) depth -= 1;
    else if (byte === OPEN_LIST || byte === OPEN_OBJECT) {
      if (depth++ === 0) isList = byte === OPEN_LIST;
      // Deeper nesting has an error of its own.
      if (depth > LIMITS.nesting) return;
      values += 1;
    } else if (byte === COMMA) {
      values += 1;
      if (isList && depth === 1) [tasks, valuesInTask] = [tasks + 1, 0];
      else valuesInTask += 1;
      if (tasks > LIMITS.tasksPerRequest)
        throw new TooLargeError(`a request holds up to ${LIMITS.tasksPerRequest} tasks`);
      if (valuesInTask > LIMITS.taskValues) {
        throw new TooLargeError(`${isList ? `task ${tasks}` : "task"}: holds more than ${LIMITS.taskValues} values`);
      }
    }
    if (values > LIMITS.requestValues) {
      throw new TooLargeError(`a request holds up to ${LIMITS.requestValues} values; send shorter lists`);
    }
  }
}
