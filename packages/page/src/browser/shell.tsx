import type { VNode } from "preact";
import type { Api } from "./data/api.ts";
import { type Route, useRoute } from "./data/route.ts";
import { useCaller } from "./data/use-live.ts";
import { FlakyTests } from "./fleet/flaky.tsx";
import { MergeQueues } from "./fleet/queues.tsx";
import { Workers } from "./fleet/workers.tsx";
import { List } from "./list/list.tsx";
import { Overview } from "./overview/overview.tsx";
import { Heading } from "./parts/heading.tsx";
import { Review } from "./review/review.tsx";

const MENU = [
  { view: "overview", link: "#/", name: "Overview" },
  { view: "list", link: "#/reviews", name: "Reviews" },
  { view: "queues", link: "#/queues", name: "Merge queues" },
  { view: "flaky", link: "#/flaky", name: "Flaky tests" },
  { view: "workers", link: "#/workers", name: "Workers" },
];

export function Shell({ api, onSignOut }: { api: Api; onSignOut(): void }): VNode {
  const route = useRoute();
  const caller = useCaller(api);
  return (
    <>
      <header class="bar">
        <div>
          <span class="brand">
            <img src="page/icon.svg" alt="" width="24" height="24" />
            <span>Veto</span>
          </span>
          <nav aria-label="Main">
            {MENU.map(({ view, link, name }) => (
              <a
                key={view}
                href={link}
                aria-current={view === route.view ? "page" : view === "list" && route.view === "review"}
              >
                {name}
              </a>
            ))}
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
    case "queues":
      return <MergeQueues api={api} />;
    case "flaky":
      return <FlakyTests api={api} />;
    case "workers":
      return <Workers api={api} />;
    case "unknown":
      return (
        <div class="empty">
          <Heading text="There is no such page" />
          <a href="#/">Go to the overview</a>
        </div>
      );
  }
}
