import type { Envelopes, NamedEnvelope, Objects } from "../driver.ts";

/** An object's time is the server's, cut to the second. S3 refuses callers whose clock is further off than this. */
const CLOCK_SLACK_MS = 15 * 60_000;
const READ_AT_ONCE = 16;

/** One object for each envelope: S3 has no links, and a batch's writes overlap instead. */
export function objectEnvelopes(objects: Objects): Envelopes {
  const pathOf = (folder: string, name: string): string => `${folder}/${name}.json`;
  const read: Envelopes["read"] = (folder, names) =>
    Promise.all(names.map((name) => objects.get(pathOf(folder, name))));
  const readNamed = async (folder: string, names: string[]): Promise<NamedEnvelope[]> => {
    const found = await read(folder, names);
    return names.flatMap((name, index) => (found[index] ? [{ name, json: found[index] }] : []));
  };
  return {
    create: (folder, envelopes) =>
      Promise.all(envelopes.map(({ name, json }) => objects.create(pathOf(folder, name), json))),
    read,
    remove: (folder, name) => objects.remove(pathOf(folder, name)),
    async *scan(folder, { sinceMs = 0 }) {
      const names: string[] = [];
      for await (const { name: file, modifiedMs } of objects.list(folder)) {
        const name = /^([0-9a-f]{64})\.json$/.exec(file)?.[1];
        if (name && modifiedMs >= sinceMs - CLOCK_SLACK_MS) names.push(name);
        if (names.length === READ_AT_ONCE) yield* await readNamed(folder, names.splice(0));
      }
      yield* await readNamed(folder, names);
    },
  };
}
