import type { VNode } from "preact";
import type { Api } from "./data/api.ts";
import { type Route, useRoute } from "./data/route.ts";
import { useLiveCaller, useScope } from "./data/use-live.ts";
import { FlakyTests } from "./fleet/flaky.tsx";
import { MergeQueues } from "./fleet/queues.tsx";
import { Workers } from "./fleet/workers.tsx";
import { Inbox } from "./inbox/inbox.tsx";
import { List } from "./list/list.tsx";
import { Overview } from "./overview/overview.tsx";
import { Action } from "./parts/action.tsx";
import { Heading } from "./parts/heading.tsx";
import { Loaded } from "./parts/loaded.tsx";
import { Review } from "./review/review.tsx";

const MENU = [
  { view: "inbox", link: "#/inbox", name: "Inbox" },
  { view: "overview", link: "#/overview", name: "Overview" },
  { view: "list", link: "#/reviews", name: "Reviews" },
  { view: "queues", link: "#/queues", name: "Merge queues" },
  { view: "flaky", link: "#/flaky", name: "Flaky tests" },
  { view: "workers", link: "#/workers", name: "Workers" },
];

/** These span all of a tenant's repositories, which one who signed in through the forge may not see. */
const FLEET_VIEWS = ["overview", "workers"];

export function Shell({ api, onSignOut }: { api: Api; onSignOut(): Promise<void> }): VNode {
  const live = useLiveCaller(api);
  const [caller, maySign] = [live.data, useScope(api, "signoff")];
  const route = withHomeChosen(useRoute(), maySign);
  const isAllowed = (view: string): boolean => caller?.forge === undefined || !FLEET_VIEWS.includes(view);
  const menu = MENU.filter(({ view }) => isAllowed(view) && (view !== "inbox" || maySign || route.view === view));
  return (
    <>
      <header class="bar">
        <div>
          <span class="brand">
            <img src="page/icon.svg" alt="" width="24" height="24" />
            <span>Veto</span>
          </span>
          <nav aria-label="Main">
            {menu.map(({ view, link, name }) => (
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
          <Action run={onSignOut}>Sign out</Action>
        </div>
      </header>
      <main class="view">
        {route.view === "home" ? (
          <Loaded live={live}>{() => null}</Loaded>
        ) : (
          viewOf(isAllowed(route.view) ? route : { view: "unknown" }, api)
        )}
      </main>
    </>
  );
}

/** The first view is the inbox for one who may sign off. An address that names a window means the overview. */
function withHomeChosen(route: Route, maySign: boolean | undefined): Route {
  if (route.view !== "home") return route;
  if (route.query.has("window") || maySign === false) return { ...route, view: "overview" };
  return maySign ? { ...route, view: "inbox" } : route;
}

function viewOf(route: Route, api: Api): VNode {
  switch (route.view) {
    case "inbox":
      return <Inbox api={api} />;
    case "overview":
      return <Overview api={api} query={route.query} />;
    case "list":
      return <List api={api} query={route.query} />;
    case "review":
      return <Review key={route.id} api={api} id={route.id} />;
    case "queues":
      return <MergeQueues api={api} />;
    case "flaky":
      return <FlakyTests api={api} query={route.query} />;
    case "workers":
      return <Workers api={api} />;
    default:
      return (
        <div class="empty">
          <Heading text="There is no such page" />
          <a href="#/">Go to the first page</a>
        </div>
      );
  }
}
