// Sending a change, without losing the reader's place or the keyboard's focus.
import { $, button } from "./dom.js";
import { json, Question, shared } from "./server.js";

/** What to call once the server has saved a change. review.js sets them. */
export const redraw = { state: () => {}, view: async () => {}, all: async () => {} };
/** `waits` counts the changes and redrawings under way, during which the screen is out of date. */
export const progress = { waits: 0, count: 0 };
let toastTimer;

export function toast(text) {
  clearTimeout(toastTimer);
  $("toast").textContent = text;
  toastTimer = setTimeout(() => $("toast").replaceChildren(), 5000);
}

/** A button of a row. After a change, the focus goes to the button that has the same `action`. */
export function actionButton(text, className, action, onclick) {
  const made = button(text, className, onclick);
  made.dataset.action = action;
  return made;
}

export function keyed(element, key) {
  element.dataset.key = key;
  element.tabIndex = -1;
  return element;
}

/** Gives a function that puts the first of `rows` that is still there back in its place. */
export function placeOf(rows, actedOn = rows[0]) {
  const topOf = (row) => row.getBoundingClientRect().top;
  const action = document.activeElement?.dataset.action;
  const list = actedOn?.parentElement.closest("[id]");
  const places = rows.filter((row) => row?.dataset.key).map((row) => [row.dataset.key, Math.min(topOf(row), topOf(actedOn))]);
  return () => {
    for (const [key, top] of places) {
      const row = list.querySelector(`[data-key="${key}"]`);
      if (!row) continue;
      scrollBy(0, topOf(row) - top);
      return (row.querySelector(`[data-action="${action}"]`) ?? row).focus({ preventScroll: true });
    }
  };
}

/** While `work` runs, the page shows that it is out of date, and sends no change. */
export async function waiting(work) {
  $("main").ariaBusy = ++progress.waits > 0;
  try {
    return await work();
  } finally {
    $("main").ariaBusy = --progress.waits > 0;
  }
}

async function send(route, body) {
  try {
    return await json(`review/${route}`, {}, body);
  } catch (error) {
    if (error instanceof Question) return confirm(`Take it? If so, ${error.message}.`) ? send(route, { ...body, take: true }) : null;
    // The cause may be a change from elsewhere, which the user should see before trying again.
    await redraw.all().catch(() => {});
    throw error;
  }
}

/** Nothing is sent while the screen is out of date, so nothing unseen is ever changed. */
export async function change(route, body, message = "", restorePlace = () => {}) {
  if (progress.waits) return null;
  return waiting(async () => {
    progress.count++;
    const state = await send(route, body).finally(() => progress.count++);
    if (!state) return null;
    shared.state = state;
    $("problem").hidden = $("told").hidden = true;
    redraw.state();
    toast(typeof message === "function" ? message(state) : message);
    await redraw.view();
    restorePlace();
    return state;
  });
}

/** A notice that stays until the next change. */
export function tell(text) {
  Object.assign($("told"), { textContent: text, hidden: false }).scrollIntoView({ block: "center" });
}

/** What a key does in a list of cards, or nothing. Until one has the focus, it is for the card marked `first`. */
export function cardKey(list, key) {
  const card = document.activeElement.closest(`#${list.id} > *`) ?? list.querySelector(":scope > .first");
  const neighbour = { j: "nextElementSibling", k: "previousElementSibling" }[key];
  if (!card || !/^\w$/.test(key)) return null;
  if (neighbour) return () => (card[neighbour] ?? card).focus();
  const pressed = card.querySelector(`[data-action="${key}"]`);
  const { top, bottom } = card.getBoundingClientRect();
  // A card that only peeps over the edge has not been read, and the key first brings it up.
  const isInSight = (bottom <= innerHeight || top < innerHeight / 2) && bottom > $("tools").getBoundingClientRect().bottom;
  return pressed && (() => (isInSight ? pressed.click() : (card.scrollIntoView(), card.focus())));
}

// The next row takes the place of one that leaves, and must not get the second click of a double
// click, or the repeats of a key that is held down.
document.addEventListener("click", (event) => event.detail > 1 && event.target.closest("[data-action], .choices") && event.stopPropagation(), true);
document.addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && event.preventDefault(), true);
