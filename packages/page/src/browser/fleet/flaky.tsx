import { useQueryClient } from "@tanstack/preact-query";
import type { FlakyTest } from "@veto/core";
import type { VNode } from "preact";
import type { Api } from "../data/api.ts";
import { ago, count, counted, dateAndTime, shortRepo } from "../data/format.ts";
import { listLink } from "../data/route.ts";
import { useLive, useScope } from "../data/use-live.ts";
import { Action } from "../parts/action.tsx";
import { Card } from "../parts/card.tsx";
import { Heading } from "../parts/heading.tsx";
import { Loaded } from "../parts/loaded.tsx";
import { TypedBox } from "../parts/typed-box.tsx";

const KEY = ["flaky"];
/** Each record is a read of the store. */
const REFRESH_MS = 30_000;
const MOST_SHOWN = 200;

export function FlakyTests({ api, query }: { api: Api; query: URLSearchParams }): VNode {
  const live = useLive(
    KEY,
    (signal) => api.flakyTests(signal),
    () => REFRESH_MS,
  );
  return (
    <>
      <Heading text="Flaky tests" />
      <Loaded live={live}>
        {(tests) =>
          tests.length > 0 ? (
            <Searchable api={api} tests={tests} search={query.get("q") ?? ""} />
          ) : (
            <div class="card empty">
              <strong>No test is known to be flaky</strong>
              <p>
                Veto records a test when it both passes and fails on the base. <code>veto flaky add</code> records one
                by name.
              </p>
            </div>
          )
        }
      </Loaded>
    </>
  );
}

function Searchable({ api, tests, search }: { api: Api; tests: FlakyTest[]; search: string }): VNode {
  const words = search.toLowerCase().split(/\s+/);
  const matching = tests.filter(({ repo, name }) =>
    words.every((word) => `${repo} ${name}`.toLowerCase().includes(word)),
  );
  const shown = matching.slice(0, MOST_SHOWN);
  return (
    <>
      <TypedBox
        label="Search"
        type="search"
        placeholder="Test or repository"
        text={search}
        onPause={(q) => location.replace(q ? `#/flaky?${new URLSearchParams({ q })}` : "#/flaky")}
      />
      <p class="quiet" role="status">
        {shown.length < matching.length && `The first ${count(shown.length)} of `}
        {counted(matching.length, "test")}
      </p>
      {[...new Set(shown.map(({ repo }) => repo))].map((repo) => (
        <Card
          key={repo}
          title={shortRepo(repo)}
          aside={
            <a href={listLink({ repo })} title={repo}>
              Reviews
            </a>
          }
        >
          <ul class="items">
            {shown
              .filter((test) => test.repo === repo)
              .map((test) => (
                <Entry key={test.name} api={api} test={test} />
              ))}
          </ul>
        </Card>
      ))}
    </>
  );
}

function Entry({ api, test }: { api: Api; test: FlakyTest }): VNode {
  const cache = useQueryClient();
  const mayRemove = useScope(api, "policy");
  const { name, last_seen, added_by, until } = test;
  const about = [
    last_seen && `last flaked ${ago(last_seen)}`,
    added_by && `added by ${added_by}`,
    `expires ${dateAndTime(until)}`,
  ];
  const remove = () => api.removeFlakyTest(test).then(() => cache.invalidateQueries({ queryKey: KEY }));
  return (
    <li class="entry">
      <b>{name}</b>
      <span class="quiet">{about.filter(Boolean).join(" · ")}</span>
      {mayRemove && (
        <Action run={remove} label={`Remove ${name}`}>
          Remove
        </Action>
      )}
    </li>
  );
}
