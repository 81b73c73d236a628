export const $ = (id) => document.getElementById(id);

/** Strings become text nodes, so a user's text is never read as markup. */
export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter(Boolean));
  return element;
}

export const button = (text, className, onclick) => make("button", { className, onclick }, text);
export const pill = (text, tone = "", title = "") => make("span", { className: `pill ${tone}`, title }, text);
export const number = (value) => value.toLocaleString("en");
export const counted = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
export const percent = (share) => `${Math.round(100 * share)}%`;

const segmenter = new Intl.Segmenter();
export const graphemes = (text) => segmenter.segment(text);

/** Cut between two characters as a reader sees them, so that an emoji or a flag stays whole. */
export function shortened(text, most) {
  return text.length > most ? `${text.slice(0, graphemes(text).containing(most).index)}…` : text;
}

/** One run at a time. Calls made meanwhile become a single further run. */
export function coalesced(work) {
  let running = null;
  let again = false;
  return () => {
    again = true;
    return (running ??= (async () => {
      try {
        while (again) {
          again = false;
          await work();
        }
      } finally {
        running = null;
      }
    })());
  };
}
