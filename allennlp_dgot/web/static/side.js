// The cut-off, the precision and the downloads.
import { progress, tell } from "./changes.js";
import { $, button, counted, make, number, percent } from "./dom.js";
import { call, json, shared } from "./server.js";

const OUTPUTS = { cleaned: "Cleaned table", removed: "Removed rows", summary: "Summary", table: "All rows, corrected" };

/** From the curve alone, so that the slider needs no request. */
export function showCut() {
  const { cut, state } = shared;
  const { curve } = state;
  const point = cut === null ? curve.at(-1) : curve[Math.round(100 * cut)];
  const isUnknown = cut === null && !state.has_cut_off;
  $("cut").value = point.cut;
  $("cut").classList.toggle("unset", isUnknown);
  $("cut-value").textContent = isUnknown ? "the file's" : point.cut.toFixed(2);
  $("reset").hidden = cut === null;
  const accepted = `${number(point.pairs)} of ${counted(curve[0].pairs, "pair")} accepted.`;
  $("accepted").textContent = isUnknown ? "The file's own result is shown." : accepted;
  const heights = Array.from({ length: 50 }, (_, bin) =>
    Math.log1p(curve[2 * bin].pairs - (bin < 49 ? curve[2 * bin + 2].pairs : 0)),
  );
  $("histogram").replaceChildren(
    ...heights.map((height, bin) => {
      const bar = make("span", { className: !isUnknown && (bin + 0.5) / 50 >= point.cut ? "in" : "" });
      bar.style.height = percent(height / Math.max(...heights, 1));
      return bar;
    }),
  );
  const { value, low, high, answers } = point.precision ?? {};
  const pairs = isUnknown ? `pairs that score ${point.cut.toFixed(2)} or more` : "accepted pairs";
  $("precision").textContent = answers ? percent(value) : "–";
  $("range").hidden = $("point").hidden = !answers;
  $("precision-note").textContent = answers
    ? `95% interval ${percent(low)} to ${percent(high)}, from ${counted(answers, "answer")} about ${pairs}.`
    : `Answer in the queue to learn how many of the ${pairs} are right.`;
  Object.assign($("range").style, { left: percent(low), width: percent(high - low) });
  $("point").style.left = percent(value);
}

/** The download starts in the format of the file under review. */
export function chooseFormat() {
  $("format").value = shared.state.name.toLowerCase().match(/\.(xlsx|jsonl)(\.gz)?$/)?.[1] ?? "csv";
}

async function download(output, name, pressed) {
  if (pressed.ariaDisabled || progress.waits) return;
  pressed.ariaDisabled = true;
  const response = await call("review/download", { output, format: $("format").value }).finally(() => (pressed.ariaDisabled = null));
  const href = URL.createObjectURL(await response.blob());
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
  if (response.headers.get("x-note")) tell(decodeURIComponent(response.headers.get("x-note")));
}

/** The downloads, and the command that repeats them. */
export async function showOutputs() {
  const { names, command } = await json("review/outputs", { format: $("format").value });
  $("repeat").hidden = !command;
  $("command").textContent = command;
  // The buttons are left alone while they are right, since one may have the focus.
  if ($("downloads").dataset.names === JSON.stringify(names)) return;
  $("downloads").dataset.names = JSON.stringify(names);
  const buttons = Object.entries(names).map(([output, name], at) => {
    const made = button(OUTPUTS[output], at ? "link" : "primary", () => download(output, name, made));
    if (!at) made.append(make("kbd", { ariaHidden: true }, "D"));
    return made;
  });
  $("downloads").replaceChildren(...buttons);
}

$("format").onchange = showOutputs;
$("fold").onclick = () => {
  const isOpen = $("fold").ariaExpanded !== "true";
  $("fold").ariaExpanded = isOpen;
  if (isOpen) scrollTo(0, 0);
};
