// The main job: hear a clip, press a key.

import { get, newest } from "../core/api.js";
import { fill, h, typed } from "../core/dom.js";
import { bind } from "../core/keys.js";
import { follow } from "../core/news.js";
import { go, link, prefer, preferences, project } from "../core/state.js";
import { share } from "../core/words.js";
import { stretchOf } from "../parts/answers.js";
import { Desk } from "../parts/desk.js";
import { exclusiveHint } from "../parts/notices.js";
import { openSimilar } from "../parts/sheets.js";
import { findClass } from "../parts/subject.js";
import { button, classOptions, empty, heading, menu, tag } from "../parts/widgets.js";

const A_FAIR_START = 30; // answers
const fetchGuess = newest(get);

/** @type {import("../core/types.js").View} */
export default function label(root, params, signal) {
  const focus = findClass(params.get("focus"))?.id;
  const finished = empty(
    "No clip is left to ask about",
    "Every clip has been answered, skipped, or is with someone else.",
    h("a", { class: "button primary", href: link("results") }, "See the results"),
  );
  const desk = new Desk(signal, { queue: "label", focus }, finished);
  const top = h("div");
  const lead = h("span");
  const guessed = h("span", "tags");
  fill(root, top, desk.element);
  desk.working.append(exclusiveHint(signal)); // below the buttons, so that it moves none of them

  follow(
    "classes",
    () => {
      if (focus && !findClass(focus)) return go("label", {}, { replace: true });
      const [first, second] = project.classes;
      const question =
        second || !first ? "What do you hear?" : ["Do you hear ", h("em", {}, typed(first.name)), "?"];
      fill(
        top,
        heading(
          question,
          lead,
          second &&
            menu("Look for", [[0, "every class"], ...classOptions()], focus ?? 0, (id) =>
              go("label", id ? { focus: id } : {}),
            ),
        ),
      );
    },
    signal,
  );

  follow(
    "status",
    () => {
      const next = project.answers >= A_FAIR_START;
      if (lead.childElementCount === Number(next) && lead.textContent) return;
      fill(
        lead,
        "Answer for the marked part. ",
        next
          ? h("a", { href: link("progress") }, "Is that enough yet?")
          : "Earmark learns from every key press.",
      );
    },
    signal,
  );

  async function showGuess() {
    const clip = desk.stage.scene?.clip;
    fill(guessed);
    toggle.ariaPressed = String(preferences.guess);
    if (!clip || !preferences.guess) return;
    /** @type {[number, number][]} */
    const guesses = await fetchGuess("guess", stretchOf(clip));
    if (clip === desk.stage.scene?.clip)
      fill(
        guessed,
        guesses.map(([id, score]) => tag(id, ` ${share(score)}`)),
      );
  }

  function toggleGuess() {
    prefer({ guess: !preferences.guess });
    showGuess();
  }

  function findSimilar() {
    if (desk.stage.scene) openSimilar(desk.stage.scene.clip, focus);
  }

  const toggle = button("Model’s guess", toggleGuess, {
    class: "quiet",
    key: "G",
    "aria-pressed": preferences.guess,
  });
  fill(desk.extras, guessed, toggle, button("More like this", findSimilar, { class: "quiet", key: "M" }));
  desk.stage.aside.ariaLive = "polite";
  root.addEventListener("shown", () => {
    const reason = desk.stage.scene?.clip.reason;
    fill(
      desk.stage.aside,
      reason && h("span", "cut", "Why this clip: ", reason[0].toLowerCase() + reason.slice(1)),
    );
    showGuess();
  });
  bind("Answer", signal, [
    { keys: ["g"], does: "Show or hide the model’s guess", run: toggleGuess },
    { keys: ["m"], does: "Find more like this", run: findSimilar },
  ]);
}
