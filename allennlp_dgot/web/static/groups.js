// The view of groups, in which rows are confirmed, parted, moved and chosen to stay.
import { actionButton, change, keyed, placeOf, redraw } from "./changes.js";
import { $, button, counted, make, number, pill } from "./dom.js";
import { listed, shared, showFilters } from "./server.js";
import { rowsTable, sharesOf } from "./texts.js";

const FILTERS = { all: "All groups", doubtful: "Doubtful" };
const CHOICES = {
  merge: { prompt: "Choose the group to merge with", here: "Merge here", done: "Groups merged" },
  move: { prompt: "Choose the group for", here: "Move here", done: "Moved to the group" },
};

let chosen = null; // The action and its row, while it waits for a group.
let opened = []; // The rows past which groups are unfolded.
let shownQuery = "";

const cardsAfter = (card) => [...$("groups").children].filter((other) => card.compareDocumentPosition(other) & Node.DOCUMENT_POSITION_FOLLOWING);
const edit = (action, row, message, place, other) => change("edit", { action, item: row.item, other: other?.item }, message, place);

async function redrawAt(element) {
  const restorePlace = placeOf([element]);
  await redraw.view();
  restorePlace();
}

function choose(choice, element) {
  chosen = choice;
  return redrawAt(element);
}

export const cancelChoice = () => chosen && choose(null, $("groups").querySelector(`[data-key="row ${chosen.row.item}"]`));

/** Settle a whole group, and go on to the next doubtful one. */
async function settle(action, group, card, message) {
  const next = cardsAfter(card).filter((other) => other.matches(".doubtful"));
  const state = await edit(action, group.rows[0], message, placeOf([...next, card], card));
  if (!state || next.length) return;
  // The others lie further up, or past what is shown.
  if (!$("groups").querySelector(".doubtful") && Number($("groups").dataset.doubtful)) await $("filter-doubtful").onclick();
  $("groups").querySelector(".doubtful")?.focus();
}

/** What becomes of a row. Under the row stand why, its score, and what can be done with it. */
function fateOf(row, group) {
  if (group.rows.length === 1) return make("td");
  const shares = Object.assign(sharesOf(row.shares), { hidden: true });
  const score = row.score?.toFixed(2);
  const opener = shares.children.length > 0 && button(score, "link", () => (opener.ariaExpanded = !shares.toggleAttribute("hidden")));
  const label = score && Object.assign(opener || make("span", {}, score), { title: "Score with the first row" });
  const fate = row.goes ? pill("goes", "no") : row.doubt ? pill("doubtful", "warning") : pill("stays", "yes");
  const why = row.goes ? row.goes + (shared.state.compares_all || row.goes.startsWith("confirmed") ? "" : " in the compared columns") : row.doubt;
  const note = make("div", { className: "note muted" }, label, why && make("span", {}, why), shares, actionsOf(row, group));
  return make("td", { className: "fate" }, shared.state.deletes && fate, note);
}

function actionsOf(row, group) {
  const act = (label, action, work) => {
    const made = actionButton(label, "quiet", action, () => work(made.closest("tr")));
    return made;
  };
  const moveOut = (line) => {
    // A group of two falls apart, and both of its rows move far down the list.
    const inGroup = group.rows.length > 2 ? [line.nextElementSibling, line.previousElementSibling] : [];
    const card = line.closest(".group");
    edit("move out", row, "Moved out of the group", placeOf([...inGroup, card.nextElementSibling, card.previousElementSibling], line));
  };
  const keep = (line) => edit("keep", row, `#${row.id} stays`, placeOf([line.closest(".group")]));
  const buttons = !chosen && !row.fixed && [
    shared.state.deletes && row !== group.rows[0] && act("Keep this one", "keep", keep),
    act("Move out", "move-out", moveOut),
    act("Move to…", "move", (line) => choose({ action: "move", row }, line)),
  ];
  return make("div", { className: "actions on-hover" }, ...(buttons || []));
}

function groupCard(group, query) {
  const [first] = group.rows;
  const isChosen = group.rows.some((row) => row.item === chosen?.row.item);
  const complete = () => {
    const { action, row } = chosen;
    chosen = null;
    edit(action, row, CHOICES[action].done, placeOf([card.querySelector("[data-key]")]), first);
  };
  const canSettle = !chosen && group.doubtful > 0;
  const actions = make(
    "div",
    { className: "actions" },
    canSettle && actionButton("All the same", "quiet yes", "y", () => settle("confirm", group, card, `Confirmed: #${first.id} stays for ${counted(group.size, "row")}`)),
    canSettle && actionButton("Not duplicates", "quiet no", "n", () => settle("dissolve", group, card, `${counted(group.doubtful, "doubtful row")} moved out`)),
    !chosen && actionButton("Merge…", "quiet", "merge", () => choose({ action: "merge", row: first }, card)),
    chosen && !isChosen && actionButton(CHOICES[chosen.action].here, "primary", "merge", complete),
  );
  const heading = make("div", { className: "heading" }, pill(counted(group.size, "row")), group.doubtful && pill(`${number(group.doubtful)} doubtful`, "warning"), actions);
  const table = rowsTable(group.rows, query, (row) => fateOf(row, group));
  table.querySelectorAll("tbody tr").forEach((line, at) => keyed(line, `row ${group.rows[at].item}`));
  const unfold = () => (opened.push(group.rows.at(-1).item), redrawAt(table.querySelector("tbody tr:last-child")));
  const card = make("div", { className: "card group" }, heading, table, group.more && button(`Show ${number(group.more)} more`, "link", unfold));
  card.classList.toggle("chosen", isChosen);
  card.classList.toggle("doubtful", group.doubtful > 0);
  return keyed(card, `group ${group.key}`);
}

export async function showGroups() {
  const q = $("search").value;
  if (q !== shownQuery) [shownQuery, opened] = [q, []];
  const page = await listed("groups", { q, only: shared.only, opened });
  for (const key of ["rows", "shared", "removed", "doubtful"]) $(key).textContent = number(page[key]);
  $("removed").parentElement.hidden = $("doubtful").parentElement.hidden = $("group-keys").hidden = !shared.state.deletes;
  showFilters(shared.state.deletes ? FILTERS : {}, page.counts, redraw.view);
  $("groups").replaceChildren(...page.groups.map((group) => groupCard(group, q)));
  $("groups").dataset.doubtful = page.counts.doubtful;
  ($("groups").querySelector(".doubtful") ?? $("groups").firstElementChild)?.classList.add("first");
  $("no-groups").textContent = q.trim() ? "No row fits this filter and search." : "No group is doubtful. Download the cleaned table.";
  $("more-groups").textContent = `Show more of ${number(page.total)}`;
  $("found").hidden = !q.trim();
  $("found").textContent = `${counted(page.found, "row")} found, in ${counted(page.counts.all, "group")}`;
  $("merging").hidden = !chosen;
  $("merging-prompt").textContent = CHOICES[chosen?.action]?.prompt;
  $("merging-text").textContent = chosen && `#${chosen.row.id} ${Object.values(chosen.row.cells)[0]}`;
}

$("cancel-merge").onclick = cancelChoice;
