// The requests to `dgot review`, and what the views share.
import { $ } from "./dom.js";

export const shared = {
  state: null, // The server's latest.
  cut: null, // null is the file's own result, or else the cut-off to start from.
  isLost: false, // Whether the last request got no answer.
};

export class Refusal extends Error {}

export async function call(path, query = {}, body = undefined) {
  const parameters = new URLSearchParams();
  for (const [name, given] of Object.entries({ of: shared.state?.key, cut: shared.cut, ...query })) {
    for (const value of [given ?? []].flat()) parameters.append(name, value);
  }
  const response = await fetch(`${path}?${parameters}`, { method: body ? "POST" : "GET", body: JSON.stringify(body) }).catch(() => {
    shared.isLost = true;
    throw new Refusal("dgot review does not answer, so nothing more is saved. Start it again to go on");
  });
  if (response.ok) return response;
  throw new Refusal((await response.json().catch(() => ({}))).detail ?? response.statusText);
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
