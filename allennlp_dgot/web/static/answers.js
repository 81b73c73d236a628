// The queue, and the lists of answers and edits.
import { byEqualWords, drawAlignment } from "./alignment.js";
import { actionButton, change, keyed, placeOf, tell } from "./changes.js";
import { $, make, number, pill } from "./dom.js";
import { json, listed, shared } from "./server.js";
import { quoted, rowsTable, sharesOf } from "./texts.js";

const STEPS = {
  yes: (one, other) => `your yes to ${one} and ${other}`,
  no: (one, other) => `your no to ${one} and ${other}`,
  skip: (one, other) => `skipping ${one} and ${other}`,
  remove: (one, other) => `removing what you said of ${one} and ${other}`,
  "move out": (one) => `moving ${one} out of its group`,
  move: (one, other) => `moving ${one} to ${other}`,
  merge: (one, other) => `merging the groups of ${one} and ${other}`,
  part: (one) => `moving a row with ${one} out of its group`,
  confirm: (one) => `confirming the group of ${one}`,
  dissolve: (one) => `moving the doubtful rows out of the group of ${one}`,
  keep: (one) => `choosing ${one} to stay`,
  partner: (one, other) => `matching ${one} with ${other}`,
  "no partner": (one, other) => `rejecting the match of ${one} with ${other}`,
};

let asked = null; // The question on the screen.

const pairOf = ({ rows }) => ({ one: rows[0].number, other: rows[1].number });
const placeOfRow = (row) => placeOf([row, row.nextElementSibling, row.previousElementSibling]);

export function undo() {
  const said = ({ undone }) => `Undone: ${STEPS[undone.action](...undone.texts.map(quoted))}`;
  if (shared.state?.can_undo) change("undo", {}, said, placeOf([document.activeElement.closest("[data-key]")]));
}

async function answerPair(given, label, restorePlace) {
  const state = await change("answer", { ...pairOf(given), label }, "", restorePlace);
  if (!state?.replaced.length) return;
  const edits = state.replaced.map(({ action, text1, text2 }) => STEPS[action](quoted(text1), quoted(text2)));
  tell(`This answer takes back ${edits.join(", and ")}. Undo restores that.`);
}

export const answer = (label) => shared.state.question && answerPair(shared.state.question, label);

export async function showQuestion(isShown) {
  const { question, curve, latest } = shared.state;
  $("recent-heading").hidden = !latest.length;
  $("recent").replaceChildren(...latest.map(answerRow));
  $("question").hidden = !question;
  $("no-question").hidden = Boolean(question) || !curve;
  const key = isShown && question ? question.rows.map((each) => each.number).join() : null;
  if (key === asked) return;
  asked = key;
  if (!key) return;
  const texts = question.rows.map((each) => each.text);
  const copies = question.rows[0].copies + question.rows[1].copies;
  $("question-score").textContent = `score ${question.score.toFixed(2)}`;
  const covers = copies > 2 && make("p", { className: "muted" }, `Your answer covers all ${number(copies)} rows that have one of these texts.`);
  $("question-rows").replaceChildren(...[rowsTable(question.rows), sharesOf(question.shares), covers].filter(Boolean));
  // The words of several columns are not aligned across their cells.
  $("alignment").hidden = $("legend").hidden = shared.state.compared.length > 1;
  if ($("alignment").hidden) return;
  drawAlignment($("alignment"), texts);
  const explained = await json("explain", {}, { pairs: [texts] }).catch(() => null);
  const found = explained?.results[0];
  if (key === asked) drawAlignment($("alignment"), texts, found?.links.length ? found : byEqualWords(texts));
}

function answerRow(given) {
  const pair = pairOf(given);
  const choice = (text, tone, label) => {
    const made = actionButton(text, `quiet ${tone}`, tone, () => answerPair(given, label, placeOfRow(row)));
    return Object.assign(made, { ariaPressed: given.label === label });
  };
  const remove = actionButton("Remove", "quiet", "remove", () => change("forget", pair, "", placeOfRow(row)));
  const row = make(
    "div",
    { className: "answer" },
    rowsTable(given.rows),
    given.contradicted && pill("contradiction", "warning"),
    given.overruled && pill("overruled by an edit", "warning"),
    given.label === null && pill("skipped"),
    make("span", { className: "muted", title: "Score" }, given.score?.toFixed(2)),
    make("div", { className: "actions" }, choice("Yes", "yes", 1), choice("No", "no", 0), remove),
  );
  return keyed(row, `${pair.one} ${pair.other}`);
}

function editRow({ action, step, rows, idle }) {
  const remove = actionButton("Remove", "quiet", "remove", () => change("forget-edit", { step }, "", placeOfRow(row)));
  const row = make("div", { className: "answer" }, rowsTable(rows), idle && pill("no longer applies", "warning"), pill(action), remove);
  return keyed(row, step);
}

export async function showAnswers() {
  const [{ answers }, { edits }] = await Promise.all([listed("answers"), listed("edits")]);
  $("answers").replaceChildren(...answers.map(answerRow));
  $("edits").replaceChildren(...edits.map(editRow));
}
