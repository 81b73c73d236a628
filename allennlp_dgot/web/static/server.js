// The requests to `dgot review`, and what the views share.
import { $, button, number } from "./dom.js";

export const shared = {
  state: null, // The server's latest.
  cut: null, // null is the file's own result, or else the cut-off to start from.
  only: "all", // The filter of the groups or the matches.
  isLost: false, // Whether the server is away, or cannot say how things stand.
};

export class Refusal extends Error {}
export class Question extends Refusal {} // The request will be granted if the user agrees.
const NEEDS_CONSENT = 428;

export async function call(path, query = {}, body = undefined) {
  const parameters = new URLSearchParams();
  for (const [name, given] of Object.entries({ of: shared.state?.key, version: body && shared.state?.version, cut: shared.cut, ...query })) {
    for (const value of [given ?? []].flat()) parameters.append(name, value);
  }
  const response = await fetch(`${path}?${parameters}`, { method: body ? "POST" : "GET", body: JSON.stringify(body) }).catch(() => {
    shared.isLost = true;
    throw new Refusal("dgot review does not answer, so nothing more is saved. Start it again to go on");
  });
  if (response.ok) return response;
  if (path === "review/state") shared.isLost = true;
  throw new (response.status === NEEDS_CONSENT ? Question : Refusal)((await response.json().catch(() => ({}))).detail ?? response.statusText);
}

export const json = async (...request) => (await call(...request)).json();

/** How many screenfuls of each list are open, so that a change does not lose the reader's place. */
export const screenfuls = { groups: 1, matches: 1, candidates: 1, answers: 1, edits: 1 };

/** The open screenfuls of a list. Its "Show more" button and its "nothing here" line follow. */
export async function listed(name, query = {}) {
  const page = await json(`review/${name}`, query);
  for (let more = screenfuls[name] - 1; more && page[name].length < page.total; more--) {
    page[name].push(...(await json(`review/${name}`, { ...query, start: page[name].length }))[name]);
  }
  $(`more-${name}`).hidden = page[name].length >= page.total;
  $(`no-${name}`)?.toggleAttribute("hidden", page.total > 0);
  return page;
}

/** `labels` and `counts` have an entry for each filter. */
export function showFilters(labels, counts, redraw) {
  const filter = ([name, label]) => {
    const choose = async () => {
      [shared.only, screenfuls.groups, screenfuls.matches] = [name, 1, 1];
      await redraw();
      $(`filter-${name}`).focus();
    };
    return Object.assign(button(`${label} ${number(counts[name])}`, "quiet", choose), { id: `filter-${name}`, ariaPressed: shared.only === name });
  };
  $("filters").replaceChildren(...Object.entries(labels).map(filter));
}
