import { byEqualWords, drawAlignment } from "./alignment.js";
import { $, button, coalesced, counted, make, number, percent } from "./dom.js";

const VIEWS = ["groups", "queue", "answers"];
const SHORT = 300;

let state = null; // The server's latest.
let cut = null; // null is the cut-off that the review started from.
let view = "groups";
let merging = null; // The representative of the group that waits for a second one.
let asked = null; // The question on the screen.
let changing = false;
let changes = 0;
let toastTimer;

async function call(path, query = {}, body = undefined) {
  const given = Object.entries({ of: state?.key, cut, ...query }).filter(([, v]) => v != null);
  const response = await fetch(`${path}?${new URLSearchParams(given)}`, {
    method: body ? "POST" : "GET",
    body: JSON.stringify(body),
  }).catch(() => {
    throw new Refusal("dgot review does not answer, so nothing more is saved. Start it again to go on");
  });
  if (response.ok) return response;
  throw new Refusal((await response.json().catch(() => ({}))).detail ?? response.statusText);
}

const json = async (...request) => (await call(...request)).json();

class Refusal extends Error {}

window.addEventListener("unhandledrejection", (event) => {
  const { reason } = event;
  if (reason instanceof Refusal) event.preventDefault();
  $("problem").textContent = `${reason.message.replace(/^./, (first) => first.toUpperCase())}.`;
  $("problem").hidden = false;
  $("problem").scrollIntoView({ block: "center" });
});

/** Nothing else is sent until the server has saved this, so no unseen pair is answered. */
async function change(action, body, toast = "", leaving = null) {
  if (changing) return;
  changing = true;
  changes++;
  $("groups").ariaBusy = view === "groups";
  try {
    state = await json(`review/${action}`, {}, body);
    $("problem").hidden = true;
    merging = null;
    showState();
  } finally {
    changing = false;
    changes++;
    $("groups").ariaBusy = false;
  }
  clearTimeout(toastTimer);
  $("toast").textContent = toast;
  toastTimer = setTimeout(() => $("toast").replaceChildren(), 3000);
  // Regrouping a long list takes a moment, which the row need not wait for.
  leaving?.remove();
  await showView();
}

const refresh = coalesced(async () => {
  const before = changes;
  const latest = await json("review/state");
  // An answer given meanwhile brought a newer state.
  if (before === changes) state = latest;
  showState();
  await showView();
});

function showState() {
  document.title = `${state.name} · dgot review`;
  $("name").textContent = state.name;
  $("labels").textContent = state.labels;
  $("answer-count").textContent = number(state.yes + state.no);
  const skipped = state.skipped ? ` · ${number(state.skipped)} skipped` : "";
  $("tally").textContent = `${number(state.yes)} yes · ${number(state.no)} no${skipped}`;
  $("undo").disabled = !state.can_undo;
  $("comparing").hidden = Boolean(state.curve || state.failure);
  $("contradictions").hidden = !state.contradicted;
  $("contradictions").replaceChildren(
    `${state.contradicted} answers contradict each other: yeses join two texts that have a no. `,
    make("a", { href: "#answers" }, "Change one."),
  );
  $("recent-heading").hidden = !state.latest.length;
  $("recent").replaceChildren(...state.latest.map(answerRow));
  showCut();
  showQuestion();
}

/** From the curve alone, so that the slider needs no request. */
function showCut() {
  const { curve } = state;
  $("cut").disabled = !curve;
  if (!curve) return;
  const point = cut === null ? curve.at(-1) : curve[Math.round(100 * cut)];
  $("cut").value = point.cut;
  $("cut-value").textContent = point.cut.toFixed(2);
  $("reset").hidden = cut === null;
  const own = state.has_groups && cut === null ? " The groups are the file's until you move this." : "";
  $("accepted").textContent = `${number(point.pairs)} of ${counted(curve[0].pairs, "pair")} accepted.${own}`;
  const heights = Array.from({ length: 50 }, (_, bin) =>
    Math.log1p(curve[2 * bin].pairs - (bin < 49 ? curve[2 * bin + 2].pairs : 0)),
  );
  $("histogram").replaceChildren(
    ...heights.map((height, bin) => {
      const bar = make("span", { className: (bin + 0.5) / 50 >= point.cut ? "in" : "" });
      bar.style.height = percent(height / Math.max(...heights, 1));
      return bar;
    }),
  );
  const { value, low, high, answers } = point.precision ?? {};
  $("precision").textContent = answers ? percent(value) : "–";
  $("range").hidden = $("point").hidden = !answers;
  $("precision-note").textContent = answers
    ? `95% interval ${percent(low)} to ${percent(high)}, from ${counted(answers, "answer")} about accepted pairs.`
    : "Answer in the queue to learn how many of the accepted pairs are right.";
  Object.assign($("range").style, { left: percent(low), width: percent(high - low) });
  $("point").style.left = percent(value);
}

const cutKey = () => `cut ${state.key} ${state.model} ${state.curve.at(-1).cut}`;

function setCut(value) {
  cut = value;
  localStorage.setItem(cutKey(), JSON.stringify(cut));
  showCut();
  refresh();
}

async function showQuestion() {
  const { question } = state;
  $("question").hidden = !question;
  $("no-question").hidden = Boolean(question) || !state.curve;
  const key = view === "queue" && question ? question.texts.map((each) => each.number).join() : null;
  if (key === asked) return;
  asked = key;
  if (!key) return;
  const texts = question.texts.map((each) => each.text);
  const ids = question.texts.map((each) => `#${shortened(each.id, 24)}`).join(" and ");
  $("question-score").textContent = `${ids} · score ${question.score.toFixed(2)}`;
  $("shares").replaceChildren(...Object.entries(question.shares).map(shareOf));
  drawAlignment($("alignment"), texts);
  const explained = await json("explain", {}, { pairs: [texts] }).catch(() => null);
  const found = explained?.results[0];
  if (key === asked) drawAlignment($("alignment"), texts, found?.links.length ? found : byEqualWords(texts));
}

function shareOf([header, share]) {
  const [tone, verdict] = share > 0 ? ["yes", "for"] : ["no", "against"];
  if (!share) return make("li", { className: "muted" }, `${header}: no say`);
  return make("li", { className: `pill ${tone}` }, `${header}: ${percent(Math.abs(share))} ${verdict}`);
}

const pairOf = ({ texts }) => ({ one: texts[0].number, other: texts[1].number });
const shortened = (text, most) => (text.length > most ? `${text.slice(0, most)}…` : text);

function answer(label) {
  if (view === "queue" && state?.question) change("answer", { ...pairOf(state.question), label });
}

/** With the searched words marked. A long text opens on a click. */
function textOf({ text, id, copies }, query = "", whole = false) {
  const words = query.split(/\s+/).filter(Boolean).map((word) => word.replace(/[^\p{L}\p{N}]/gu, (c) => `\\u{${c.codePointAt(0).toString(16)}}`));
  const shown = whole ? text : shortened(text, SHORT);
  const parts = words.length ? shown.split(new RegExp(`(${words.join("|")})`, "iu")) : [shown];
  const element = make(
    "div",
    {},
    make("span", { className: "text", dir: "auto" }, ...parts.map((part, at) => (at % 2 ? make("mark", {}, part) : part))),
    shown !== text && button("Show all", "link", () => element.replaceWith(textOf({ text, id, copies }, query, true))),
    copies > 1 && make("span", { className: "pill", title: "Identical rows" }, `×${number(copies)}`),
    make("span", { className: "id", title: "id" }, shortened(id, 40)),
  );
  return element;
}

function chooseForMerge(head) {
  merging = head;
  showView();
}

function groupCard({ head, size, members, more }, query) {
  const moveOut = (text) =>
    !merging &&
    button("Move out", "quiet move-out", ({ target }) =>
      change("move-out", { text: text.number }, "Moved out of the group", text !== head ? target.closest("li") : null),
    );
  const row = (className, first, text, ...actions) =>
    make("li", { className }, first, textOf(text, query), make("div", { className: "actions" }, ...actions));
  const member = (text) =>
    row("member", make("span", { className: "muted", title: "Score with the representative" }, text.score?.toFixed(2)), text, moveOut(text));
  const isChosen = merging?.number === head.number;
  const merge = merging
    ? button("Merge here", "primary", () => change("merge", { text: merging.number, into: head.number }, "Groups merged"))
    : button("Merge…", "quiet", () => chooseForMerge(head));
  const card = make(
    "ul",
    { className: isChosen ? "card group chosen" : "card group" },
    row("member head", make("span", { className: "pill", title: "Rows in this group" }, number(size)), head, members.length && moveOut(head), !isChosen && merge),
  );
  const extend = (page) => {
    card.append(...page.members.map(member));
    if (!page.more) return;
    const open = button(`Show ${number(page.more)} more`, "link", async () => {
      open.disabled = true;
      const next = await json("review/members", { head: head.number, q: query, start: card.children.length - 2 });
      open.parentNode.remove();
      extend(next);
    });
    card.append(make("li", { className: "member" }, make("span"), open));
    open.style.justifySelf = "start";
  };
  extend({ members, more });
  return card;
}

function answerRow(given) {
  const choice = (text, className, label) =>
    Object.assign(button(text, `quiet ${className}`, () => change("answer", { ...pairOf(given), label })), { ariaPressed: given.label === label });
  return make(
    "div",
    { className: "answer" },
    make("div", {}, ...given.texts.map((text) => textOf({ ...text, copies: 1 }))),
    given.contradicted && make("span", { className: "pill warning" }, "contradiction"),
    given.label === null && make("span", { className: "pill" }, "skipped"),
    make("span", { className: "muted", title: "Score" }, given.score?.toFixed(2)),
    make("div", { className: "actions" }, choice("Yes", "yes", 1), choice("No", "no", 0), button("Remove", "quiet", () => change("forget", pairOf(given)))),
  );
}

// How many screenfuls are open, so that a change does not lose the reader's place.
const pages = { groups: 1, answers: 1 };

async function listed(name, query) {
  const page = await json(`review/${name}`, query);
  for (let more = pages[name] - 1; more && page[name].length < page.total; more--) {
    page[name].push(...(await json(`review/${name}`, { ...query, start: page[name].length }))[name]);
  }
  $(`more-${name}`).hidden = page[name].length >= page.total;
  $(`no-${name}`).hidden = page.total > 0;
  return page;
}

const showView = coalesced(async () => {
  if (view === "groups") {
    const q = $("search").value;
    $("groups").ariaBusy = true;
    const page = await listed("groups", { q }).finally(() => ($("groups").ariaBusy = false));
    for (const key of ["texts", "shared", "duplicates"]) $(key).textContent = number(page[key]);
    $("groups").replaceChildren(...page.groups.map((group) => groupCard(group, q)));
    $("more-groups").textContent = `Show more of ${number(page.total)}`;
    $("merging").hidden = !merging;
    $("merging-text").textContent = merging?.text;
  } else if (view === "answers") {
    $("answers").replaceChildren(...(await listed("answers", {})).answers.map(answerRow));
  }
});

function navigate() {
  view = VIEWS.find((name) => location.hash === `#${name}`) ?? "groups";
  pages.answers = 1;
  for (const name of VIEWS) {
    $(`${name}-view`).hidden = name !== view;
    document.querySelector(`nav [href="#${name}"]`).ariaCurrent = name === view ? "page" : null;
  }
  return refresh();
}

async function download() {
  const format = $("format").value;
  $("download").disabled = true;
  try {
    const href = URL.createObjectURL(await (await call("review/table", { format })).blob());
    make("a", { href, download: `${state.name.replace(/(\.\w+)?(\.gz)?$/, "")}.corrected.${format}` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60000);
  } finally {
    $("download").disabled = false;
  }
}

const undo = () => state?.can_undo && change("undo", {}, "Undone");
const KEYS = {
  y: () => answer(1),
  n: () => answer(0),
  s: () => answer(null),
  u: undo,
  "/": () => $("search").focus(),
};

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape" && merging) return chooseForMerge(null);
  if (event.target.matches("#search, select") || event.repeat || event.altKey) return;
  const key = event.key.toLowerCase();
  const act = event.ctrlKey || event.metaKey ? key === "z" && !event.shiftKey && undo : KEYS[key];
  if (!act) return;
  event.preventDefault();
  act();
});

for (const [id, key] of Object.entries({ yes: "y", no: "n", skip: "s", undo: "u" })) $(id).onclick = KEYS[key];
for (const name of Object.keys(pages)) $(`more-${name}`).onclick = () => (pages[name]++, showView());
$("search").oninput = () => ((pages.groups = 1), showView());
$("cut").oninput = () => ((pages.groups = 1), setCut($("cut").valueAsNumber));
$("reset").onclick = () => setCut(null);
$("cancel-merge").onclick = () => chooseForMerge(null);
$("download").onclick = download;

const root = document.documentElement.dataset;
root.theme = localStorage.getItem("theme") ?? "";
$("theme").onclick = () => {
  const isDark = root.theme ? root.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  localStorage.setItem("theme", (root.theme = isDark ? "light" : "dark"));
};

async function start() {
  window.onhashchange = navigate;
  await navigate();
  while (!state.curve) {
    if (state.failure) throw new Refusal(state.failure);
    await new Promise((resolve) => setTimeout(resolve, 1000));
    const latest = await json("review/state");
    if (latest.curve || latest.failure) await refresh();
  }
  const kept = JSON.parse(localStorage.getItem(cutKey()));
  if (kept !== null) setCut(kept);
}

start();
