// The view of two tables: each row of the first beside its partner, and the choice of another.
import { actionButton, change, keyed, placeOf, redraw } from "./changes.js";
import { $, button, coalesced, counted, make, number } from "./dom.js";
import { listed, screenfuls } from "./server.js";
import { folded, marked, quoted, shareOf, textOf } from "./texts.js";

const FILTERS = { all: "All", matched: "Matched", unmatched: "Unmatched", doubtful: "Doubtful", tied: "Tied" };
// A word, or a number with its decimals.
const WORD = /([\p{L}\p{M}\p{N}]+(?:[.,]\p{N}+)*)/u;

let only = "all";
let columns = []; // For each line of a comparison, its header in each table.
let choosing = null; // The row whose candidates are open, and its card.

const pill = (text, tone = "", title = "") => make("span", { className: `pill ${tone}`, title }, text);

/** A cell with the words that the other row's cell lacks marked. */
function cellOf(cell, other, query) {
  const theirs = new Set(other?.toLowerCase().split(WORD));
  const parts = (shown) =>
    shown.split(WORD).flatMap((part, at) => {
      const differs = other != null && at % 2 && !theirs.has(part.toLowerCase());
      return differs ? make("ins", {}, ...marked(part, query)) : marked(part, query);
    });
  return make("td", {}, folded(cell ?? "", parts));
}

function comparison(row, partner, query) {
  const line = (header, ...cells) => make("tr", {}, make("th", { scope: "row" }, header), ...cells);
  const lines = columns.flatMap((headers, at) => {
    const [ours, theirs] = [row.cells[at], partner?.cells[at]];
    if (!ours && !theirs) return [];
    return line([...new Set(headers)].filter(Boolean).join(" / "), cellOf(ours, theirs, query), cellOf(theirs, ours, query));
  });
  const ids = [row, partner].map((each) => make("td", { className: "muted" }, each && `#${each.id}`));
  return make("table", {}, make("tbody", {}, line("id", ...ids), ...lines));
}

/** The row's card stays in its place, or else the next one takes that. */
function setPartner(row, card, partner, message, take = false) {
  const place = placeOf([card, card.nextElementSibling, card.previousElementSibling]);
  return change("partner", { row: row.row, partner: partner?.row ?? null, take }, message, place);
}

function matchCard(row, query) {
  const { partner } = row;
  const actions = make(
    "div",
    { className: "actions" },
    partner && (partner.score < 1 || partner.tied) && actionButton("Keep", "quiet yes", "y", () => setPartner(row, card, partner, "Match kept")),
    partner && actionButton("Reject", "quiet no", "n", () => setPartner(row, card, null, "Match rejected")),
    actionButton(partner ? "Other candidates…" : "Candidates…", "quiet", "c", () => openChooser(row, card)),
  );
  const heading = make(
    "div",
    { className: "heading" },
    partner ? pill(partner.score.toFixed(2), "yes", "Score") : pill("unmatched", "no"),
    partner?.doubtful && pill("doubtful", "warning"),
    partner?.tied && pill("tied", "warning", "Another row is as good a partner"),
    actions,
  );
  const shares = make("ul", { className: "shares" }, ...Object.entries(partner?.shares ?? {}).map(shareOf));
  const card = keyed(make("div", { className: "card match" }, heading, comparison(row, partner, query), shares), row.row);
  return card;
}

function filterButton(name, count) {
  const made = button(`${FILTERS[name]} ${number(count)}`, "quiet", async () => {
    [only, screenfuls.matches] = [name, 1];
    await redraw.view();
    $("filters").querySelector("[aria-pressed=true]").focus();
  });
  made.ariaPressed = only === name;
  return made;
}

export async function showMatches() {
  const q = $("search").value;
  const page = await listed("matches", { q, only });
  columns = page.columns;
  $("filters").replaceChildren(...Object.keys(FILTERS).map((name) => filterButton(name, page.counts[name])));
  $("matches").replaceChildren(...page.matches.map((row) => matchCard(row, q)));
}

function candidateCard(candidate, at, query) {
  const { row, card: rowCard } = choosing;
  const give = (take) => {
    $("chooser").close();
    setPartner(row, rowCard, candidate, "Partner chosen", take);
  };
  const ask = () => {
    const take = actionButton("Take it", "primary", "take", () => give(true));
    const { id, text } = candidate.holder;
    const question = `The row #${id}, ${quoted(text)}, has this partner, and would be left without one.`;
    const notice = make("p", { className: "notice warning", role: "alert" }, question, take, button("Cancel", "quiet", () => (notice.remove(), card.focus())));
    $("candidates").querySelector(".notice")?.remove();
    card.append(notice);
    take.focus();
  };
  const choose = actionButton("Choose", "primary", String(at + 1), () => (candidate.holder ? ask() : give(false)));
  if (at < 9) choose.append(make("kbd", { ariaHidden: true }, String(at + 1)));
  const heading = make(
    "div",
    { className: "heading" },
    candidate.score === null ? make("span", { className: "muted" }, "not compared") : pill(candidate.score.toFixed(2), "", "Score"),
    candidate.is_partner && pill("its partner now", "yes"),
    candidate.holder && pill(`partner of #${candidate.holder.id}`, "warning"),
    make("div", { className: "actions" }, choose),
  );
  const card = make("div", { className: "card match", tabIndex: -1 }, heading, comparison(row, candidate, query));
  return card;
}

const showCandidates = coalesced(async () => {
  const q = $("partner-search").value;
  const page = await listed("candidates", { row: choosing.row.row, q });
  $("candidates").replaceChildren(...page.candidates.map((each, at) => candidateCard(each, at, q)));
  $("candidate-count").textContent = q.trim() ? `${counted(page.total, "row")} found` : `${counted(page.total, "candidate")}; search for any other row`;
});

async function openChooser(row, card) {
  choosing = { row, card };
  screenfuls.candidates = 1;
  $("partner-search").value = "";
  $("chooser-row").replaceChildren(textOf({ text: row.text, id: row.id }));
  await showCandidates();
  $("chooser").showModal();
  ($("candidates").querySelector("[data-action]") ?? $("partner-search")).focus();
}

/** What a key does in this view, or nothing. */
export function matchKey(key) {
  const press = (parent) => {
    const found = /^\w$/.test(key) && parent?.querySelector(`[data-action="${key}"]`);
    return found && (() => found.click());
  };
  if ($("chooser").open) return key === "/" ? () => $("partner-search").focus() : press($("candidates"));
  const card = document.activeElement.closest("#matches > *");
  const neighbour = { j: "nextElementSibling", k: "previousElementSibling" }[key];
  return neighbour ? () => (card ? card[neighbour] : $("matches").firstElementChild)?.focus() : press(card);
}

$("partner-search").oninput = () => ((screenfuls.candidates = 1), showCandidates());
$("more-candidates").onclick = () => (screenfuls.candidates++, showCandidates());
$("close-chooser").onclick = () => $("chooser").close();
