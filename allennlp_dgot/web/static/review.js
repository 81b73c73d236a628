// The page as a whole: its views, its keys, and keeping up with the server.
import { answer, showAnswers, showQuestion, undo } from "./answers.js";
import { cardKey, progress, redraw, waiting } from "./changes.js";
import { showColumns } from "./columns.js";
import { $, coalesced, counted, make, number } from "./dom.js";
import { cancelChoice, showGroups } from "./groups.js";
import { chooserKey, showMatches } from "./matches.js";
import { json, Refusal, screenfuls, shared } from "./server.js";
import { chooseFormat, showCut, showOutputs } from "./side.js";

const VIEWS = { groups: showGroups, matches: showMatches, queue: async () => {}, answers: showAnswers, columns: showColumns };
const POLL_MILLISECONDS = 1000;

let view = null;

function showProblem(message) {
  // An open dialog covers all that is outside it.
  ($("chooser").open ? $("chooser") : $("main")).prepend($("problem"));
  $("problem").textContent = `That did not work: ${message}.`;
  $("problem").hidden = false;
  $("problem").scrollIntoView({ block: "center" });
}

window.addEventListener("unhandledrejection", (event) => {
  if (event.reason instanceof Refusal) event.preventDefault();
  showProblem(event.reason.message);
});

function showState() {
  const { state } = shared;
  $("compared").textContent = state.compared.join(", ");
  $("compared").closest("p").hidden = !state.choice;
  $("labels").textContent = state.labels;
  $("answer-count").textContent = number(state.yes + state.no + state.edits);
  const others = [state.skipped && `${number(state.skipped)} skipped`, state.edits && counted(state.edits, "edit")];
  $("tally").textContent = [`${number(state.yes)} yes`, `${number(state.no)} no`, ...others.filter(Boolean)].join(" · ");
  $("undo").disabled = !state.can_undo;
  $("notices").replaceChildren(...state.notices.map((text) => make("p", { className: "notice" }, text)));
  $("contradictions").hidden = !state.contradicted;
  $("contradictions").replaceChildren(
    `${state.contradicted} answers contradict each other, and are not used. `,
    make("a", { href: "#answers" }, "Change one."),
  );
  $("idle").hidden = !state.idle;
  $("idle-count").textContent = number(state.idle);
  showCut();
  showQuestion(view === "queue");
}

const drawView = coalesced(() => Promise.all([VIEWS[view](), showOutputs()]));
const showView = () => waiting(drawView);

const cutKey = () => `cut ${shared.state.key} ${shared.state.model} ${shared.state.curve.at(-1).cut}`;

const drawAll = coalesced(async () => {
  const before = progress.count;
  const latest = await json("review/state");
  // An answer given meanwhile brought a newer state.
  if (before === progress.count) shared.state = latest;
  showState();
  await drawView();
});
const refresh = () => waiting(drawAll);

Object.assign(redraw, { state: showState, view: showView, all: refresh });

function setCut(value) {
  shared.cut = value;
  localStorage.setItem(cutKey(), JSON.stringify(value));
  showCut();
  return refresh();
}

function navigate() {
  const [home, absent] = shared.state.kind === "matches" ? ["matches", "groups"] : ["groups", "matches"];
  view = [home, "queue", "answers", shared.state.choice && "columns"].find((name) => location.hash === `#${name}`) ?? home;
  screenfuls.answers = screenfuls.edits = 1;
  for (const name of Object.keys(VIEWS)) {
    $(`${name}-view`).hidden = name !== view;
    const link = document.querySelector(`nav [href="#${name}"]`);
    Object.assign(link ?? {}, { ariaCurrent: name === view ? "page" : null, hidden: name === absent });
  }
  $("tools").hidden = $("notices").hidden = view !== home;
  $("figures").hidden = view !== "groups";
  $("chooser").close();
  return refresh();
}

const QUEUE_KEYS = { y: () => answer(1), n: () => answer(0), s: () => answer(null) };
const KEYS = { u: undo, d: () => $("downloads").firstElementChild?.click(), "/": () => $("search").focus() };

function actionOf({ key, ctrlKey, metaKey, shiftKey }) {
  const letter = key.toLowerCase();
  if ($("chooser").open) return !ctrlKey && !metaKey && chooserKey(letter);
  if (ctrlKey || metaKey) return letter === "z" && !shiftKey && undo;
  const isList = view === "groups" || view === "matches";
  return (view === "queue" && QUEUE_KEYS[letter]) || (isList && cardKey($(view), letter)) || KEYS[letter];
}

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") cancelChoice();
  // Only the keys that move between rows may be held down.
  const isRepeated = event.repeat && !["j", "k"].includes(event.key);
  const act = view && view !== "columns" && !event.target.matches("[type=search]") && !isRepeated && !event.altKey && actionOf(event);
  if (!act) return;
  event.preventDefault();
  act();
});

for (const [id, key] of Object.entries({ yes: "y", no: "n", skip: "s" })) $(id).onclick = QUEUE_KEYS[key];
for (const name of ["groups", "matches", "answers", "edits"]) $(`more-${name}`).onclick = () => (screenfuls[name]++, showView());
const fromTheTop = () => (screenfuls.groups = screenfuls.matches = 1);
$("search").oninput = () => (fromTheTop(), showView());
$("cut").oninput = () => (fromTheTop(), setCut($("cut").valueAsNumber));
$("reset").onclick = () => setCut(null);
$("undo").onclick = undo;

const root = document.documentElement.dataset;
root.theme = localStorage.getItem("theme") ?? "";
$("theme").onclick = () => {
  const isDark = root.theme ? root.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  localStorage.setItem("theme", (root.theme = isDark ? "light" : "dark"));
};

const pause = () => new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));

/** While the server is away or cannot read the corrections, ask until that is mended. */
async function watch() {
  for (; ; await pause()) {
    if (!shared.isLost) continue;
    try {
      // After a restart the texts are compared again, and until then there is nothing to show.
      if (!(await json("review/state")).curve) continue;
      shared.isLost = false;
      $("problem").hidden = true;
      await refresh();
    } catch (error) {
      $("problem").textContent = `That did not work: ${error.message}.`;
    }
  }
}

/** Until the texts are compared there are no groups, and so nothing to show or to change. */
async function compared() {
  for (; ; await pause()) {
    const state = (shared.state = await json("review/state").catch((error) => showProblem(error.message)));
    if (!state) continue;
    document.title = `${state.name} · dgot review`;
    $("name").textContent = state.name;
    $("problem").hidden = true;
    $("comparing").hidden = Boolean(state.curve || state.failure || !state.key);
    if (state.failure) throw new Refusal(state.failure);
    if (state.curve || !state.key) return Boolean(state.curve);
  }
}

async function start() {
  if (!(await compared())) {
    $("columns-view").hidden = false;
    return showColumns();
  }
  shared.cut = JSON.parse(localStorage.getItem(cutKey()));
  shared.isLost = false;
  document.body.classList.remove("opening");
  chooseFormat();
  window.onhashchange = navigate;
  watch();
  await navigate();
}

start();
