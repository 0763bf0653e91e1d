// Starts the page, keeps its status fresh, and shows the view that the address names.

import { context, patiently, pause, Refusal, troubles, Unreachable } from "./core/api.js";
import { byId, fill, h } from "./core/dom.js";
import { bind } from "./core/keys.js";
import { on } from "./core/news.js";
import { flush, unsent } from "./core/outbox.js";
import { go, link, preferences, project, refresh } from "./core/state.js";
import { letGo } from "./core/tab.js";
import { undo } from "./parts/answers.js";
import { askName, mountMasthead } from "./parts/masthead.js";
import { auditWarning } from "./parts/notices.js";
import { empty, toast } from "./parts/widgets.js";
import audit from "./views/audit.js";
import explore from "./views/explore.js";
import grid from "./views/grid.js";
import label from "./views/label.js";
import progress from "./views/progress.js";
import recording from "./views/recording.js";
import recordings from "./views/recordings.js";
import results from "./views/results.js";
import review from "./views/review.js";
import start from "./views/start.js";
import suggestions from "./views/suggestions.js";
import unusual from "./views/unusual.js";
import verify from "./views/verify.js";

/** @import { View } from "./core/types.js" */

/** @type {Record<string, View>} All are loaded at the start, as the server may be away when one is wanted. */
const VIEWS = {
  audit,
  explore,
  grid,
  label,
  progress,
  recording,
  recordings,
  results,
  review,
  start,
  suggestions,
  unusual,
  verify,
};

/** Each tab's key, and the views under it. */
const TABS = [
  { title: "Start", key: "s", views: ["start"] },
  { title: "Label", key: "l", views: ["label"] },
  { title: "Grid", key: "g", views: ["grid"] },
  { title: "Explore", key: "e", views: ["explore", "unusual"] },
  { title: "Review", key: "r", views: ["review", "recordings", "recording", "suggestions"] },
  { title: "Progress", key: "p", views: ["progress"] },
  { title: "Audit", key: "a", views: ["audit"] },
  { title: "Results", key: "t", views: ["results", "verify"] },
];
const WORK_WITHOUT_CLASSES = ["start", "explore", "unusual", "recordings", "recording", "suggestions"];
const TEACHING = ["label", "grid", "explore", "unusual", "review", "recording", "suggestions"];

let leaving = new AbortController();

/**
 * The view that the address names, or the best one to begin with.
 * @param {string} wanted
 */
function viewName(wanted) {
  const classes = project.classes.length > 0;
  if (wanted === "review" && !classes && project.suggestions) return "suggestions";
  if (Object.hasOwn(VIEWS, wanted)) return wanted;
  return classes ? "label" : "start";
}

/** @param {string} name The view that is open. */
function drawTabs(name) {
  const links = TABS.map(({ title, key, views }) => {
    const current = views.includes(name);
    if (current) document.title = `${title} · ${project.name} · Earmark`;
    const hint = `Shift+${key.toUpperCase()}`;
    return h("a", { href: link(views[0]), title: hint, "aria-current": current ? "page" : null }, title);
  });
  fill(byId("tabs"), links);
}

/** @param {string} title @param {string} text @param {HTMLElement[]} actions */
const notice = (title, text, ...actions) => [h("h1", "unseen", title), empty(title, text, ...actions)];

async function route() {
  leaving.abort();
  letGo();
  leaving = new AbortController();
  const { signal } = leaving;
  context.view = signal;
  const [wanted, query] = location.hash.slice(1).split("?");
  drawTabs(viewName(wanted));

  // Each view starts from today's classes, and only once the server is there.
  const waiting = notice("Waiting for Earmark", "This view opens as soon as Earmark answers.");
  fill(byId("view"), h("div", "late", waiting));
  await patiently(refresh, signal);
  signal.throwIfAborted();

  const name = viewName(wanted);
  const warning = TEACHING.includes(name) && (await auditWarning());
  const root = h("div", { class: "stack", "data-view": name });
  drawTabs(name);
  fill(byId("view"), warning, root);
  byId("view").focus({ preventScroll: true });
  scrollTo(0, 0);
  const toStart = h("a", { class: "button primary", href: link("start") }, "Go to Start");
  if (!WORK_WITHOUT_CLASSES.includes(name)) {
    const hadClasses = project.classes.length > 0;
    on("classes", () => hadClasses === project.classes.length > 0 || route(), signal);
    if (!hadClasses) {
      const text = "One sound is enough, and more can be added at any time.";
      return fill(root, notice("First, name what you are listening for", text, toStart));
    }
  }
  try {
    await VIEWS[name](root, new URLSearchParams(query), signal);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    fill(root, notice("This cannot be shown", error.message, toStart));
  }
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
        fill(byId("view"), notice("Getting ready", reason));
      await pause(200);
    }
  }
}

addEventListener("unhandledrejection", (event) => complain(event.reason) && event.preventDefault());
addEventListener("error", (event) => complain(event.error) && event.preventDefault());
addEventListener("beforeunload", (event) => troubles.size && unsent() && event.preventDefault());
addEventListener("pagehide", letGo);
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
bind("Answer", null, [{ keys: ["z", "Ctrl+z"], does: "Undo", run: undo }]);
if (project.shared && !preferences.person) await askName();
addEventListener("hashchange", route);
route();

// The count of answers catches up once the next clip is on its way.
let soon = 0;
on("outbox", () => {
  clearTimeout(soon);
  soon = setTimeout(() => troubles.size || patiently(refresh), 300);
});
for (;;) {
  await pause(project.indexing && !project.windows ? 300 : 2000);
  if (!document.hidden) await patiently(refresh);
}
