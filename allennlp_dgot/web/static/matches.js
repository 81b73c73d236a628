// The view of two tables: each row of the first beside its partner, and the choice of another.
import { actionButton, change, keyed, placeOf, redraw, waiting } from "./changes.js";
import { $, coalesced, counted, make, pill, shortened } from "./dom.js";
import { listed, screenfuls, shared, showFilters } from "./server.js";
import { cellOf, sharesOf } from "./texts.js";

const FILTERS = { all: "All", matched: "Matched", unmatched: "Unmatched", doubtful: "Doubtful", tied: "Tied" };

let columns = []; // For each line of a comparison, its header in each table.
let choosing = null; // The row whose candidates are open.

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
function setPartner(row, partner, message) {
  const card = $("matches").querySelector(`[data-key="${row.row}"]`);
  const place = placeOf([card, card?.nextElementSibling, card?.previousElementSibling]);
  return change("partner", { row: row.row, partner: partner?.row ?? null }, message, () => ($("chooser").close(), place()));
}

function matchCard(row, query) {
  const { partner } = row;
  const actions = make(
    "div",
    { className: "actions" },
    partner && !partner.checked && actionButton("Keep", "quiet yes", "y", () => setPartner(row, partner, "Match kept")),
    partner && actionButton("Reject", "quiet no", "n", () => setPartner(row, null, "Match rejected")),
    actionButton(partner ? "Other candidates…" : "Candidates…", "quiet", "c", () => openChooser(row)),
  );
  const heading = make(
    "div",
    { className: "heading" },
    partner ? partner.score !== null && pill(partner.score.toFixed(2), "yes", "Score") : pill("unmatched", "no"),
    partner?.checked && pill("checked"),
    partner?.doubtful && pill("doubtful", "warning"),
    partner?.tied && pill("tied", "warning", "Another row is as good a partner"),
    actions,
  );
  return keyed(make("div", { className: "card match" }, heading, comparison(row, partner, query), sharesOf(partner?.shares ?? {})), row.row);
}

export async function showMatches() {
  const q = $("search").value;
  const page = await listed("matches", { q, only: shared.only });
  columns = page.columns;
  showFilters(FILTERS, page.counts, redraw.view);
  $("matches").replaceChildren(...page.matches.map((row) => matchCard(row, q)));
  $("matches").firstElementChild?.classList.add("first");
  if ($("chooser").open) await showCandidates();
}

function candidateCard(candidate, at, query) {
  const choose = actionButton("Choose", "primary", String(at + 1), () => setPartner(choosing, candidate, "Partner chosen"));
  if (at < 9) choose.append(make("kbd", { ariaHidden: true }, String(at + 1)));
  const heading = make(
    "div",
    { className: "heading" },
    candidate.score === null ? make("span", { className: "muted" }, "not compared") : pill(candidate.score.toFixed(2), "", "Score"),
    candidate.is_partner && pill("its partner now", "yes"),
    candidate.holder && pill(`partner of #${candidate.holder.id}`, "warning"),
    make("div", { className: "actions" }, choose),
  );
  return make("div", { className: "card match" }, heading, comparison(choosing, candidate, query));
}

const showCandidates = coalesced(async () => {
  const q = $("partner-search").value;
  const page = await listed("candidates", { row: choosing.row, q });
  $("candidates").replaceChildren(...page.candidates.map((each, at) => candidateCard(each, at, q)));
  $("candidate-count").textContent = q.trim() ? `${counted(page.total, "row")} found` : `${counted(page.total, "candidate")}; search for any other row`;
});

const focusOnTheFirst = () => ($("candidates").querySelector("[data-action]") ?? $("partner-search")).focus();

async function openChooser(row) {
  choosing = row;
  screenfuls.candidates = 1;
  $("partner-search").value = "";
  $("chooser-title").textContent = `Choose a partner for #${shortened(row.id, 40)}`;
  await waiting(showCandidates);
  $("chooser").showModal();
  focusOnTheFirst();
}

/** What a key does while the candidates are open, or nothing. */
export function chooserKey(key) {
  const found = /^\d$/.test(key) && $("candidates").querySelector(`[data-action="${key}"]`);
  return key === "/" ? () => $("partner-search").focus() : found && (() => found.click());
}

$("partner-search").oninput = () => ((screenfuls.candidates = 1), waiting(showCandidates));
$("partner-search").addEventListener("keydown", (event) => event.key === "Enter" && waiting(showCandidates).then(focusOnTheFirst));
$("chooser").onclose = () => $("main").prepend($("problem"));
$("more-candidates").onclick = () => (screenfuls.candidates++, showCandidates());
$("close-chooser").onclick = () => $("chooser").close();
