// Sending a change, without losing the reader's place or the keyboard's focus.
import { $, button } from "./dom.js";
import { json, shared } from "./server.js";

/** What to call once the server has saved a change. review.js sets them. */
export const redraw = { state: () => {}, view: async () => {} };
export const progress = { isChanging: false, count: 0 };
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

/** Nothing else is sent until the server has saved this, so no unseen pair is answered. */
export async function change(route, body, message = "", restorePlace = () => {}) {
  if (progress.isChanging) return null;
  progress.isChanging = true;
  progress.count++;
  let state;
  try {
    state = shared.state = await json(`review/${route}`, {}, body);
  } finally {
    progress.isChanging = false;
    progress.count++;
  }
  $("problem").hidden = $("replaced").hidden = true;
  redraw.state();
  toast(typeof message === "function" ? message(state) : message);
  await redraw.view();
  restorePlace();
  return state;
}

// The next row takes the place of one that leaves, and must not get the second click of a double
// click, or the repeats of a key that is held down.
document.addEventListener("click", (event) => event.detail > 1 && event.target.closest("[data-action], .choices") && event.stopPropagation(), true);
document.addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && event.preventDefault(), true);
