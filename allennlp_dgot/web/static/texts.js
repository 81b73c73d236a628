// How a user's text, its row and its scores are shown.
import { button, make, number, percent, shortened } from "./dom.js";

const LONGEST_TEXT = 300;
const LONGEST_CELL = 80;

const escaped = (word) => word.replace(/[^\p{L}\p{N}]/gu, (sign) => `\\u{${sign.codePointAt(0).toString(16)}}`);

/** The parts of a text, with the searched words marked. */
export function marked(text, query) {
  const words = query.split(/\s+/).filter(Boolean).map(escaped);
  if (!words.length) return [text];
  return text.split(new RegExp(`(${words.join("|")})`, "iu")).map((part, at) => (at % 2 ? make("mark", {}, part) : part));
}

/** A long text opens on a click. `parts` turns what is shown of it into strings and elements. */
export function folded(text, parts, most = LONGEST_TEXT, className = "text") {
  const shown = shortened(text, most);
  const span = make("span", { className, dir: "auto" }, ...parts(shown));
  if (shown === text) return span;
  const open = button("Show all", "link", () => {
    span.replaceChildren(...parts(text));
    open.remove();
  });
  return make("span", {}, span, " ", open);
}

export const idOf = (id) => make("span", { className: "id", title: "id" }, shortened(id, 40));

/** A text with its id, and below it the other columns of its row. */
export function textOf({ text, id, copies, cells = {}, fixed }, query = "") {
  const parts = (shown) => marked(shown, query);
  const others = Object.entries(cells).map(([header, cell]) =>
    make("span", {}, make("b", {}, header), " ", folded(cell, parts, LONGEST_CELL, "")),
  );
  return make(
    "div",
    {},
    folded(text, parts),
    fixed
      ? make("span", { className: "pill" }, `${number(copies)} in the index already`)
      : copies > 1 && make("span", { className: "pill", title: "Identical rows" }, `×${number(copies)}`),
    id != null && idOf(id),
    others.length && make("div", { className: "cells" }, ...others),
  );
}

export function shareOf([header, share]) {
  const [tone, verdict] = share > 0 ? ["yes", "for"] : ["no", "against"];
  if (!share) return make("li", { className: "muted" }, `${header}: no say`);
  return make("li", { className: `pill ${tone}` }, `${header}: ${percent(Math.abs(share))} ${verdict}`);
}

export const quoted = (text) => `“${shortened(text, 50)}”`;
