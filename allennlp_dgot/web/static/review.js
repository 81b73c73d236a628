// The page as a whole: its views, its keys, and keeping up with the server.
import { answer, showAnswers, showQuestion, undo } from "./answers.js";
import { progress, redraw } from "./changes.js";
import { $, coalesced, counted, make, number } from "./dom.js";
import { cancelChoice, showGroups } from "./groups.js";
import { matchKey, showMatches } from "./matches.js";
import { json, Refusal, screenfuls, shared } from "./server.js";
import { chooseFormat, download, showCut } from "./side.js";

const VIEWS = { groups: showGroups, matches: showMatches, queue: async () => {}, answers: showAnswers };
const POLL_MILLISECONDS = 1000;

let view = null;

function showProblem(message) {
  $("problem").textContent = `${message.replace(/^./, (first) => first.toUpperCase())}.`;
  $("problem").hidden = false;
  $("problem").scrollIntoView({ block: "center" });
}

window.addEventListener("unhandledrejection", (event) => {
  if (event.reason instanceof Refusal) event.preventDefault();
  showProblem(event.reason.message);
});

function showState() {
  const { state } = shared;
  document.title = `${state.name} · dgot review`;
  $("name").textContent = state.name;
  $("labels").textContent = state.labels;
  $("answer-count").textContent = number(state.yes + state.no + state.edits);
  const others = [state.skipped && `${number(state.skipped)} skipped`, state.edits && counted(state.edits, "edit")];
  $("tally").textContent = [`${number(state.yes)} yes`, `${number(state.no)} no`, ...others.filter(Boolean)].join(" · ");
  $("undo").disabled = !state.can_undo;
  $("comparing").hidden = Boolean(state.curve || state.failure);
  $("notices").replaceChildren(...state.notices.map((text) => make("p", { className: "notice" }, text)));
  $("contradictions").hidden = !state.contradicted;
  $("contradictions").replaceChildren(
    `${state.contradicted} answers contradict each other, and are not used. `,
    make("a", { href: "#answers" }, "Change one."),
  );
  if (state.failure) showProblem(state.failure);
  showCut();
  showQuestion(view === "queue");
}

const showView = coalesced(async () => {
  const section = $(`${view}-view`);
  section.ariaBusy = true;
  await VIEWS[view]().finally(() => (section.ariaBusy = false));
});

Object.assign(redraw, { state: showState, view: showView });

const cutKey = () => `cut ${shared.state.key} ${shared.state.model} ${shared.state.curve.at(-1).cut}`;

const refresh = coalesced(async () => {
  const before = progress.count;
  const latest = await json("review/state");
  // An answer given meanwhile brought a newer state.
  if (before === progress.count) shared.state = latest;
  showState();
  await showView();
});

function setCut(value) {
  shared.cut = value;
  localStorage.setItem(cutKey(), JSON.stringify(value));
  showCut();
  return refresh();
}

function navigate() {
  const [home, absent] = shared.state.kind === "matches" ? ["matches", "groups"] : ["groups", "matches"];
  view = [home, "queue", "answers"].find((name) => location.hash === `#${name}`) ?? home;
  screenfuls.answers = screenfuls.edits = 1;
  for (const name of Object.keys(VIEWS)) {
    $(`${name}-view`).hidden = name !== view;
    const link = document.querySelector(`nav [href="#${name}"]`);
    Object.assign(link, { ariaCurrent: name === view ? "page" : null, hidden: name === absent });
  }
  $("tools").hidden = $("notices").hidden = view !== home;
  $("figures").hidden = view !== "groups";
  $("filters").hidden = view !== "matches";
  return refresh();
}

const QUEUE_KEYS = { y: () => answer(1), n: () => answer(0), s: () => answer(null) };
const KEYS = { u: undo, d: download, "/": () => $("search").focus() };

function actionOf({ key, ctrlKey, metaKey, shiftKey }) {
  const letter = key.toLowerCase();
  if ($("chooser").open) return !ctrlKey && !metaKey && matchKey(letter);
  if (ctrlKey || metaKey) return letter === "z" && !shiftKey && undo;
  return (view === "queue" && QUEUE_KEYS[letter]) || (view === "matches" && matchKey(letter)) || KEYS[letter];
}

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") cancelChoice();
  // Only the keys that move between rows may be held down.
  const isRepeated = event.repeat && !["j", "k"].includes(event.key);
  const act = view && !event.target.matches("[type=search]") && !isRepeated && !event.altKey && actionOf(event);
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

/** While the server is away or still comparing, ask until it is back or done. */
async function catchUp() {
  if (!shared.isLost && (shared.state.curve || shared.state.failure)) return;
  const wasLost = shared.isLost;
  shared.isLost = false;
  try {
    const latest = await json("review/state");
    if (wasLost) $("problem").hidden = true;
    if (!wasLost && !latest.curve && !latest.failure) return;
    await refresh();
    await restoreCut();
  } catch (error) {
    if (!shared.isLost || !wasLost) showProblem(error.message);
  }
}

function restoreCut() {
  const kept = shared.state.curve && JSON.parse(localStorage.getItem(cutKey()));
  return kept !== null && kept !== shared.cut && setCut(kept);
}

async function start() {
  shared.state = await json("review/state");
  chooseFormat();
  window.onhashchange = navigate;
  const poll = () => setTimeout(() => catchUp().finally(poll), POLL_MILLISECONDS);
  poll();
  await navigate();
  await restoreCut();
}

start();
