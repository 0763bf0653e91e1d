// The top of every view: whether answers are safe, who is answering, the theme and the help.

import { troubles } from "../core/api.js";
import { byId, fill, h, typed } from "../core/dom.js";
import { bind } from "../core/keys.js";
import { changed, on } from "../core/news.js";
import { unsent } from "../core/outbox.js";
import { prefer, preferences, project } from "../core/state.js";
import { newKey } from "../core/storage.js";
import { count, share } from "../core/words.js";
import { showHelp } from "./help.js";
import { icon } from "./icons.js";
import { ask, button } from "./widgets.js";

const darkSystem = matchMedia("(prefers-color-scheme: dark)");

function drawSaving() {
  const { indexing, answers } = project;
  const [trouble = ""] = troubles.values();
  const done =
    indexing &&
    (indexing.hours_total ? `Indexing ${share(indexing.hours_done / indexing.hours_total)}` : "Indexing");
  const text = trouble
    ? "Reconnecting"
    : [done, answers && `${count(answers, "answer")} saved`].filter(Boolean).join(" · ");
  fill(byId("saving"), text && [h("span", "dot"), h("span", "figures cut", text)]);
  byId("saving").className = trouble || indexing ? "waiting" : "";
  const kept = unsent()
    ? ` This browser keeps ${count(unsent(), "unsent answer")} until then.`
    : " Nothing is lost.";
  const banner = byId("offline");
  banner.hidden = !trouble;
  if (banner.textContent !== trouble + kept) banner.textContent = trouble + kept;
}

export async function askName() {
  const name = h("input", {
    type: "text",
    dir: "auto",
    maxlength: 80,
    value: preferences.person,
    required: project.shared,
    "aria-label": "Your name",
  });
  const why = h(
    "p",
    "soft",
    "Your name is saved with each answer, so that a team can share the work and compare notes.",
  );
  if (await ask("Who is listening?", [why, name], { confirm: "Save" })) prefer({ person: name.value.trim() });
  // On a shared page, people with no name would count as one person, and replace each other's answers.
  if (project.shared && !preferences.person) prefer({ person: `Guest ${newKey().slice(-4)}` });
  drawTools();
}

function switchTheme() {
  const dark = preferences.theme ? preferences.theme === "dark" : darkSystem.matches;
  prefer({ theme: dark !== darkSystem.matches ? "" : dark ? "light" : "dark" });
  applyTheme();
}

function applyTheme() {
  document.documentElement.dataset.theme = preferences.theme;
  changed("theme");
}

function drawTools() {
  const { person } = preferences;
  fill(
    byId("tools"),
    button([icon("person"), person && h("span", "cut", typed(person))], askName, {
      class: "quiet",
      "aria-label": `Your name: ${person || "not given"}`,
      title: "Your name",
    }),
    button(icon("theme"), switchTheme, {
      class: "quiet",
      "aria-label": "Switch between light and dark",
      title: "Light or dark (T)",
    }),
    button(h("kbd", {}, "?"), showHelp, { class: "quiet", "aria-label": "Keys", title: "Keys (?)" }),
  );
}

export function mountMasthead() {
  applyTheme();
  drawTools();
  darkSystem.onchange = applyTheme;
  on("status", drawSaving);
  on("outbox", drawSaving);
  on("trouble", drawSaving);
  bind("Anywhere", null, [
    { keys: ["?"], does: "These keys", run: showHelp },
    { keys: ["t"], does: "Light or dark", run: switchTheme },
  ]);
}
