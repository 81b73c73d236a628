// How a user's text, its row and its scores are shown.
import { button, make, number, percent, pill, shortened } from "./dom.js";
import { shared } from "./server.js";

const LONGEST_TEXT = 300;
// A word, a number with its decimals, or a sign.
const WORD = /([\p{L}\p{M}\p{N}]+(?:[.,]\p{N}+)*|\p{Sc}|\p{Sm}|[%#@&*-])/u;

const escaped = (word) => word.replace(/[^\p{L}\p{N}]/gu, (sign) => `\\u{${sign.codePointAt(0).toString(16)}}`);

/** The parts of a text, with the searched words marked. `between` makes those of each stretch that is not, from its start and end. */
function marked(text, query, between) {
  const words = query.split(/\s+/).filter(Boolean).map(escaped);
  let end = 0;
  return (words.length ? text.split(new RegExp(`(${words.join("|")})`, "iu")) : [text]).flatMap((part, at) => {
    end += part.length;
    return at % 2 ? make("mark", {}, part) : between(end - part.length, end);
  });
}

/** A long text opens on a click. `parts` turns what is shown of it into strings and elements. */
function folded(text, parts) {
  const shown = shortened(text, LONGEST_TEXT);
  const span = make("span", { className: "text", dir: "auto" }, ...parts(shown));
  span.normalize();
  if (shown === text) return span;
  const open = button("Show all", "link", () => {
    span.replaceChildren(...parts(text));
    open.remove();
  });
  return make("span", {}, span, " ", open);
}

/** A cell, with the words marked that the `other` row's cell lacks. */
export function cellOf(cell, other, query) {
  if (!cell && other) return make("td", {}, make("ins", { className: "muted" }, "empty"));
  const theirs = new Set(other?.toLowerCase().split(WORD));
  const parts = (shown) => {
    let end = 0;
    const pieces = shown.split(WORD).map((word, at) => ({ start: end, end: (end += word.length), differs: other != null && at % 2 && !theirs.has(word.toLowerCase()) }));
    return marked(shown, query, (from, to) =>
      pieces.flatMap(({ start, end, differs }) => {
        const part = shown.slice(Math.max(start, from), Math.min(end, to));
        return part && differs ? make("ins", {}, part) : part;
      }),
    );
  };
  return make("td", {}, folded(cell ?? "", parts));
}

/** Rows under their headers, each compared with the first. `before` gives a row a first cell. */
export function rowsTable(rows, query = "", before = null) {
  const headers = [...new Set(rows.flatMap((row) => Object.keys(row.cells)))].filter((header) => rows.some((row) => row.cells[header]));
  // An object lists the headers that are numbers first.
  headers.sort((one, other) => shared.state.compared.includes(other) - shared.state.compared.includes(one));
  const line = (row, at) => {
    const other = at ? rows[0] : rows.length === 2 && rows[1];
    const count = row.fixed ? `${number(row.copies)} in the index already` : row.copies > 1 && `×${number(row.copies)}`;
    const id = make("td", { className: "id muted" }, row.id && `#${shortened(row.id, 40)} `, count && pill(count, "", "Rows with this text"));
    const cells = headers.map((header) => cellOf(row.cells[header], other ? other.cells[header] : null, query));
    return make("tr", {}, before?.(row), id, ...cells);
  };
  const heading = (header) => make("th", { scope: "col", className: shared.state.compared.includes(header) ? "compared" : "" }, header);
  const top = make("tr", {}, before && make("td"), make("td"), ...headers.map(heading));
  return make("div", { className: "table" }, make("table", {}, make("thead", {}, top), make("tbody", {}, ...rows.map(line))));
}

function shareOf([header, share]) {
  const [tone, verdict] = share > 0 ? ["yes", "for"] : ["no", "against"];
  if (!share) return make("li", { className: "muted" }, `${header}: no say`);
  return make("li", { className: `pill ${tone}` }, `${header}: ${percent(Math.abs(share))} ${verdict}`);
}

export const sharesOf = (shares) => make("ul", { className: "shares", ariaLabel: "Each column's share of the score" }, ...Object.entries(shares).map(shareOf));

export const quoted = (text) => `“${shortened(text, 50)}”`;
