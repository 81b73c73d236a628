// The cut-off, the precision and the download.
import { toast } from "./changes.js";
import { $, counted, make, number, percent } from "./dom.js";
import { call, shared } from "./server.js";

/** From the curve alone, so that the slider needs no request. */
export function showCut() {
  const { cut, state } = shared;
  const { curve } = state;
  $("cut").disabled = !curve;
  if (!curve) return;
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

export async function download() {
  if ($("download").ariaDisabled) return;
  const format = $("format").value;
  if (!shared.state.curve) toast("The download starts once the texts are compared");
  $("download").ariaDisabled = true;
  try {
    const href = URL.createObjectURL(await (await call("review/table", { format })).blob());
    make("a", { href, download: `${shared.state.name.replace(/(\.\w+)?(\.gz)?$/, "")}.corrected.${format}` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60000);
  } finally {
    $("download").ariaDisabled = null;
  }
}

$("download").onclick = download;
$("fold").onclick = () => {
  const isOpen = $("fold").ariaExpanded !== "true";
  $("fold").ariaExpanded = isOpen;
  if (isOpen) scrollTo(0, 0);
};
