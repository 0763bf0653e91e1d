// Starts the page, keeps its status fresh, and shows the view that the address names.

import { patiently, pause, Refusal, troubles, Unreachable } from "./core/api.js";
import { byId, fill, h } from "./core/dom.js";
import { bind } from "./core/keys.js";
import { on } from "./core/news.js";
import { flush, unsent } from "./core/outbox.js";
import { go, link, preferences, project, refresh } from "./core/state.js";
import { askName, mountMasthead } from "./parts/masthead.js";
import { empty, toast } from "./parts/widgets.js";

/** @import { View } from "./core/types.js" */

/** Each tab's key, and the views under it. A view is the module of that name in views/. */
const TABS = [
  { title: "Start", key: "s", views: ["start"] },
  { title: "Label", key: "l", views: ["label"] },
  { title: "Grid", key: "g", views: ["grid"] },
  { title: "Explore", key: "e", views: ["explore"] },
  { title: "Review", key: "r", views: ["review", "recordings", "recording", "suggestions"] },
  { title: "Progress", key: "p", views: ["progress"] },
  { title: "Audit", key: "a", views: ["audit"] },
  { title: "Results", key: "t", views: ["results", "verify"] },
];
const WORK_WITHOUT_CLASSES = ["start", "explore", "recordings", "recording", "suggestions"];

let leaving = new AbortController();

async function route() {
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  const [wanted, query] = location.hash.slice(1).split("?");
  const name = TABS.some(({ views }) => views.includes(wanted))
    ? wanted
    : project.classes.length
      ? "label"
      : "start";
  fill(
    byId("tabs"),
    TABS.map(({ title, key, views }) => {
      if (views.includes(name)) document.title = `${title} · ${project.name} · Earmark`;
      return h(
        "a",
        {
          href: link(views[0]),
          title: `Shift+${key.toUpperCase()}`,
          "aria-current": views.includes(name) ? "page" : null,
        },
        title,
      );
    }),
  );
  /** @type {{default: View}} */
  const { default: view } = await import(`./views/${name}.js`);
  if (signal.aborted) return;
  const root = h("div", { class: "stack", "data-view": name });
  fill(byId("view"), root);
  byId("view").focus({ preventScroll: true });
  scrollTo(0, 0);
  if (project.classes.length || WORK_WITHOUT_CLASSES.includes(name))
    return view(root, new URLSearchParams(query), signal);
  const start = h("a", { class: "button primary", href: link("start") }, "Name a sound");
  fill(
    root,
    h("h1", "unseen", "No classes yet"),
    empty(
      "First, name what you are listening for",
      "One sound is enough, and more can be added at any time.",
      start,
    ),
  );
}

/** @param {unknown} error */
function complain(error) {
  const expected = error instanceof Refusal || error instanceof Unreachable;
  if (expected) toast(error.message);
  return expected || (error instanceof DOMException && error.name === "AbortError");
}

async function connect() {
  for (;;) {
    try {
      return await refresh();
    } catch (error) {
      const reason = /** @type {Error} */ (error).message;
      if (byId("view").querySelector("p")?.textContent !== reason)
        fill(byId("view"), h("h1", "unseen", "Earmark"), empty("Getting ready", reason));
      await pause(200);
    }
  }
}

addEventListener("unhandledrejection", (event) => complain(event.reason) && event.preventDefault());
addEventListener("error", (event) => complain(event.error) && event.preventDefault());
addEventListener("beforeunload", (event) => troubles.size && unsent() && event.preventDefault());
mountMasthead();
await connect();
flush();
bind(
  "Anywhere",
  null,
  TABS.map(({ title, key, views }) => ({
    keys: [`Shift+${key}`],
    does: `Go to ${title}`,
    run: () => go(views[0]),
  })),
);
if (project.shared && !preferences.person) await askName();
addEventListener("hashchange", route);
route();

// The count of answers catches up once the next clip is on its way.
let soon = 0;
on("outbox", () => {
  clearTimeout(soon);
  soon = setTimeout(() => troubles.size || refresh(), 300);
});
for (;;) {
  await pause(project.indexing && !project.windows ? 300 : 2000);
  if (!document.hidden) await patiently(refresh);
}
