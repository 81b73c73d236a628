// The queue, and the lists of answers and edits.
import { byEqualWords, drawAlignment } from "./alignment.js";
import { actionButton, change, keyed, placeOf } from "./changes.js";
import { $, make, shortened } from "./dom.js";
import { json, listed, shared } from "./server.js";
import { quoted, shareOf, textOf } from "./texts.js";

const STEPS = {
  yes: (one, other) => `your yes to ${one} and ${other}`,
  no: (one, other) => `your no to ${one} and ${other}`,
  skip: (one, other) => `skipping ${one} and ${other}`,
  remove: (one, other) => `removing what you said of ${one} and ${other}`,
  "move out": (one) => `moving ${one} out of its group`,
  move: (one, other) => `moving ${one} to ${other}`,
  merge: (one, other) => `merging the groups of ${one} and ${other}`,
  partner: (one, other) => `matching ${one} with ${other}`,
  "no partner": (one, other) => `rejecting the match of ${one} with ${other}`,
};

let asked = null; // The question on the screen.

const pairOf = ({ texts }) => ({ one: texts[0].number, other: texts[1].number });
const placeOfRow = (row) => placeOf([row, row.nextElementSibling, row.previousElementSibling]);

export function undo() {
  const said = ({ undone }) => `Undone: ${STEPS[undone.action](...undone.texts.map(quoted))}`;
  if (shared.state?.can_undo) change("undo", {}, said, placeOf([document.activeElement.closest("[data-key]")]));
}

export async function answer(label) {
  const question = shared.state?.question;
  const state = question && (await change("answer", { ...pairOf(question), label }));
  if (state?.replaced == null) return;
  $("replaced").textContent = `That pair had been answered with ${state.replaced ? "yes" : "no"} elsewhere, perhaps in another tab. Undo brings that answer back.`;
  $("replaced").hidden = false;
}

export async function showQuestion(isShown) {
  const { question, curve, latest } = shared.state;
  $("recent-heading").hidden = !latest.length;
  $("recent").replaceChildren(...latest.map(answerRow));
  $("question").hidden = !question;
  $("no-question").hidden = Boolean(question) || !curve;
  const key = isShown && question ? question.texts.map((each) => each.number).join() : null;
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

function answerRow(given) {
  const pair = pairOf(given);
  const choice = (text, tone, label) => {
    const made = actionButton(text, `quiet ${tone}`, tone, () => change("answer", { ...pair, label }, "", placeOfRow(row)));
    return Object.assign(made, { ariaPressed: given.label === label });
  };
  const remove = actionButton("Remove", "quiet", "remove", () => change("forget", pair, "", placeOfRow(row)));
  const row = make(
    "div",
    { className: "answer" },
    make("div", {}, ...given.texts.map(({ text, id }) => textOf({ text, id }))),
    given.contradicted && make("span", { className: "pill warning" }, "contradiction"),
    given.overruled && make("span", { className: "pill warning" }, "overruled by an edit"),
    given.label === null && make("span", { className: "pill" }, "skipped"),
    make("span", { className: "muted", title: "Score" }, given.score?.toFixed(2)),
    make("div", { className: "actions" }, choice("Yes", "yes", 1), choice("No", "no", 0), remove),
  );
  return keyed(row, `${pair.one} ${pair.other}`);
}

function editRow({ action, step, text1, text2, id1, id2 }) {
  const remove = actionButton("Remove", "quiet", "remove", () => change("forget-edit", { step }, "", placeOfRow(row)));
  const texts = make("div", {}, textOf({ text: text1, id: id1 }), textOf({ text: text2, id: id2 }));
  const row = make("div", { className: "answer" }, texts, make("span", { className: "pill" }, action), remove);
  return keyed(row, step);
}

export async function showAnswers() {
  const [{ answers }, { edits }] = await Promise.all([listed("answers"), listed("edits")]);
  $("answers").replaceChildren(...answers.map(answerRow));
  $("edits").replaceChildren(...edits.map(editRow));
}
