import type { VNode } from "preact";
import type { Api } from "./data/api.ts";
import { type Route, useRoute } from "./data/route.ts";
import { LOAD_ONCE, useLive } from "./data/use-live.ts";
import { List } from "./list/list.tsx";
import { Overview } from "./overview/overview.tsx";
import { Heading } from "./parts/heading.tsx";
import { Review } from "./review/review.tsx";

export function Shell({ api, onSignOut }: { api: Api; onSignOut(): void }): VNode {
  const route = useRoute();
  const caller = useLive("me", { load: (signal) => api.me(signal), nextInMs: LOAD_ONCE }).data;
  return (
    <>
      <header class="bar">
        <div>
          <span class="brand">
            <img src="page/icon.svg" alt="" width="24" height="24" />
            <span>Veto</span>
          </span>
          <nav aria-label="Main">
            <a href="#/" aria-current={route.view === "overview" && "page"}>
              Overview
            </a>
            <a href="#/reviews" aria-current={route.view === "list" ? "page" : route.view === "review"}>
              Reviews
            </a>
          </nav>
          <span class="caller quiet">{caller && `${caller.name} · ${caller.tenant}`}</span>
          <button type="button" onClick={onSignOut}>
            Sign out
          </button>
        </div>
      </header>
      <main class="view">{viewOf(route, api)}</main>
    </>
  );
}

function viewOf(route: Route, api: Api): VNode {
  switch (route.view) {
    case "overview":
      return <Overview api={api} query={route.query} />;
    case "list":
      return <List api={api} query={route.query} />;
    case "review":
      return <Review key={route.id} api={api} id={route.id} />;
    case "unknown":
      return (
        <div class="empty">
          <Heading text="There is no such page" />
          <a href="#/">Go to the overview</a>
        </div>
      );
  }
}
