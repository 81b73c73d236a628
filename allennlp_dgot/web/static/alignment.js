// Two texts, one above the other, with a line between aligned words.
import { graphemes, make } from "./dom.js";

const SVG = "http://www.w3.org/2000/svg";
const LONG = 160;
const plain = (word) => word.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

/** For a model that aligns nothing: equal words are linked. */
export function byEqualWords(texts) {
  const [words1, words2] = texts.map((text) =>
    (text.match(/[\p{L}\p{M}\p{N}]+|\S/gu) ?? []).slice(0, 500).map((word) => ({ text: word })),
  );
  const free = words2.map((word) => plain(word.text));
  const links = words1.flatMap((word, index1) => {
    const index2 = free.indexOf(plain(word.text));
    free[index2] = null;
    return index2 < 0 ? [] : [{ index1, index2, mass: 0.05 }];
  });
  return { words1, words2, links };
}

/** The text as it stands, with a span round each word that the model read. */
function sentence(text, words, others) {
  const shared = new Set(others.map((word) => plain(word.text)));
  const element = make("p", { className: "sentence", dir: "auto" });
  // The model may have folded case and accents. `places` leads back to the text, and never into
  // the middle of an emoji or a flag.
  let folded = "";
  const places = [];
  for (const { segment, index } of graphemes(text)) {
    folded += plain(segment);
    while (places.length < folded.length) places.push(index);
  }
  places.push(text.length);
  let from = 0;
  const spans = words.map((word) => {
    const wanted = plain(word.text);
    const start = folded.indexOf(wanted, from);
    if (start < 0 || !wanted) return null;
    let end = start + wanted.length;
    while (places[end] === places[end - 1]) end++;
    const shown = text.slice(places[start], places[end]);
    const isWord = /[\p{L}\p{N}\p{S}]/u.test(shown);
    const span = isWord && make("span", { className: `word ${shared.has(wanted) ? "linked" : "unmatched"}` }, shown);
    element.append(text.slice(places[from], places[start]), span || shown);
    from = end;
    return span;
  });
  element.append(text.slice(places[from]));
  return { element, spans };
}

export function drawAlignment(box, texts, { words1 = [], words2 = [], links = [] } = {}) {
  const [top, bottom] = [sentence(texts[0], words1, words2), sentence(texts[1], words2, words1)];
  const svg = document.createElementNS(SVG, "svg");
  box.classList.toggle("long", texts[0].length + texts[1].length > LONG);
  box.replaceChildren(svg, top.element, bottom.element);
  const lines = links.flatMap(({ index1, index2, mass }) => {
    const ends = [top.spans[index1], bottom.spans[index2]];
    if (!ends.every(Boolean)) return [];
    const same = plain(ends[0].textContent) === plain(ends[1].textContent);
    const path = svg.appendChild(document.createElementNS(SVG, "path"));
    path.classList.toggle("differs", !same);
    path.setAttribute("stroke-width", 1 + 6 * Math.sqrt(mass));
    for (const end of ends) {
      end.classList.replace("unmatched", "differs");
      for (const type of ["mouseenter", "mouseleave"]) {
        end.addEventListener(type, () => {
          for (const part of [path, ...ends]) part.classList.toggle("lit", type === "mouseenter");
        });
      }
    }
    return [{ path, ends }];
  });
  const place = () => {
    const wraps = ({ element }) => element.offsetHeight > 1.5 * parseFloat(getComputedStyle(element).lineHeight);
    box.classList.toggle("wrapped", [top, bottom].some(wraps));
    const frame = svg.getBoundingClientRect();
    for (const { path, ends } of lines) {
      const [one, other] = ends.map((end) => end.getBoundingClientRect());
      const [x1, x2] = [one, other].map((end) => end.left + end.width / 2 - frame.left);
      const [y1, y2] = [one.bottom + 3 - frame.top, other.top - 3 - frame.top];
      path.setAttribute("d", `M${x1} ${y1}C${x1} ${(y1 + y2) / 2} ${x2} ${(y1 + y2) / 2} ${x2} ${y2}`);
    }
  };
  place();
  window.onresize = place;
}
