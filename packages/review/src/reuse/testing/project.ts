import { createRepository } from "../../../../../test/support/repository.ts";
import { commandsOf, createFixture, PLAIN } from "../../testing/fixture.ts";

/** Gives each script in test/ a process of its own. */
export const SHELL_TESTS = {
  run: 'set -- test/*.test.sh; echo 1..$#; for f; do sh $f >&2 && echo "ok - $(basename $f)" || { echo "not ok - $(basename $f)"; s=1; }; done; exit $s',
  report: { format: "tap" },
  isolated: true,
};

export function hintsInMemory() {
  const kept = new Map();
  return {
    get: async (key) => JSON.parse(kept.get(key) ?? "null"),
    set: async (key, value) => void kept.set(key, JSON.stringify(value)),
  };
}

/** A repository whose reviews share their results. `review(edits)` reviews a new branch of main. */
export function createProject(files, policy, fixtureOptions) {
  const repo = createRepository(files);
  const fixture = createFixture(fixtureOptions);
  const hints = hintsInMemory();
  let branches = 0;
  async function reviewHead(head, { task, policy: more, ...options } = {}) {
    const applied = { ...PLAIN, ...policy, ...more };
    const commit = { kind: "commit", repo: repo.path, base: "main", head, policy: applied, ...task };
    const manifest = await fixture.review(commit, { hints, ...options });
    return { ...manifest, ran: commandsOf(manifest), codes: manifest.reasons.map(({ code }) => code) };
  }
  const branch = (edits) => repo.branch(`change-${++branches}`, edits);
  return { repo, fixture, hints, branch, reviewHead, review: (edits, options) => reviewHead(branch(edits), options) };
}
