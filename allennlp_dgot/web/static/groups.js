// The view of groups, in which texts are moved and groups are merged.
import { actionButton, change, keyed, placeOf, redraw } from "./changes.js";
import { $, button, counted, make, number } from "./dom.js";
import { json, listed } from "./server.js";
import { textOf } from "./texts.js";

const FIRST_ROWS = 6;
const CHOICES = {
  merge: { prompt: "Choose the group to merge with", here: "Merge here", done: "Groups merged" },
  move: { prompt: "Choose the group for", here: "Move here", done: "Moved to the group" },
};

let chosen = null; // The action, its text and that text's representative, while it waits for a group.
let leaving = null; // The key of the row that a change takes from its group.

const rowsOf = (card) => [...(card?.querySelectorAll("[data-key]") ?? [])];

async function choose(choice, row) {
  const restorePlace = placeOf([row]);
  chosen = choice;
  await redraw.view();
  restorePlace();
}

export const cancelChoice = () => chosen && choose(null, $("groups").querySelector(`[data-key="${chosen.text.number}"]`));

function moveOut(text, row) {
  const card = row.parentElement;
  // A group of two falls apart, and both of its texts move far down the list.
  const inGroup = rowsOf(card).length > 2 ? [row.nextElementSibling, row.previousElementSibling] : [];
  const neighbours = [...inGroup, rowsOf(card.nextElementSibling)[0], rowsOf(card.previousElementSibling).at(-1)];
  leaving = row.dataset.key;
  change("move-out", { text: text.number }, "Moved out of the group", placeOf(neighbours, row));
}

function complete(head, row) {
  const { action, text } = chosen;
  [chosen, leaving] = [null, String(text.number)];
  change(action, { text: text.number, into: head.number }, CHOICES[action].done, placeOf([row]));
}

function memberRow(text, group, query) {
  const { head, size, members } = group;
  const isHead = text === head;
  const act = (label, className, action, work) => actionButton(label, className, action, () => work(row));
  const isMovable = !chosen && !text.fixed && members.length > 0;
  const first = isHead
    ? make("span", { className: "pill", title: "Rows in this group" }, number(size))
    : make("span", { className: "muted", title: "Score with the representative" }, text.score?.toFixed(2));
  const actions = make(
    "div",
    { className: "actions" },
    isMovable && act("Move out", "quiet on-hover", "move-out", (row) => moveOut(text, row)),
    isMovable && act("Move to…", "quiet on-hover", "move", (row) => choose({ action: "move", text, head }, row)),
    isHead && !chosen && act("Merge…", "quiet", "merge", (row) => choose({ action: "merge", text, head }, row)),
    isHead && chosen && chosen.head.number !== head.number && act(CHOICES[chosen.action].here, "primary", "merge", (row) => complete(head, row)),
  );
  const row = keyed(make("li", { className: isHead ? "member head" : "member" }, first, textOf(text, query), actions), text.number);
  return row;
}

function groupCard(group, query) {
  const isChosen = chosen?.head.number === group.head.number;
  const card = make("ul", { className: isChosen ? "card group chosen" : "card group" }, memberRow(group.head, group, query));
  const extend = ({ members, more }) => {
    const rows = members.map((text) => memberRow(text, group, query));
    card.append(...rows);
    if (!more) return rows;
    const open = button(`Show ${number(more)} more`, "link", async () => {
      open.disabled = true;
      const start = rowsOf(card).length - 1;
      const next = await json("review/members", { head: group.head.number, q: query, start }).finally(() => (open.disabled = false));
      open.parentNode.remove();
      extend(next)[0]?.focus({ preventScroll: true });
    });
    open.style.justifySelf = "start";
    card.append(make("li", { className: "member" }, make("span"), open));
    return rows;
  };
  extend(group);
  return card;
}

export async function showGroups() {
  const q = $("search").value;
  // A group stays unfolded as far as the last of its texts that is shown now.
  const unfolded = [...$("groups").children].map(rowsOf).filter((rows) => rows.length > FIRST_ROWS);
  const lastKeys = unfolded.map((rows) => rows.map((row) => row.dataset.key).findLast((key) => key !== leaving));
  const page = await listed("groups", { q, opened: q === $("groups").dataset.query ? lastKeys : [] });
  for (const key of ["texts", "shared", "duplicates"]) $(key).textContent = number(page[key]);
  $("groups").replaceChildren(...page.groups.map((group) => groupCard(group, q)));
  $("groups").dataset.query = q;
  $("more-groups").textContent = `Show more of ${number(page.total)}`;
  $("found").hidden = !q.trim();
  $("found").textContent = `${counted(page.found, "text")} found, in ${counted(page.total, "group")}`;
  $("merging").hidden = !chosen;
  $("merging-prompt").textContent = CHOICES[chosen?.action]?.prompt;
  $("merging-text").textContent = chosen?.text.text;
}

$("cancel-merge").onclick = cancelChoice;
