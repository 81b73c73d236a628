// Choosing the columns to compare.
import { $, make, shortened } from "./dom.js";
import { json, shared } from "./server.js";

export function showColumns() {
  const { choice, compared = [], id_column } = shared.state;
  const box = (header, at) => make("input", { type: "checkbox", name: "compared", value: at, checked: compared.includes(header) });
  const headers = choice.headers.map((header, at) => make("th", {}, make("label", {}, box(header, at), " ", header)));
  const lines = choice.rows.map((cells) => make("tr", {}, ...cells.map((cell) => make("td", { dir: "auto" }, shortened(cell, 80)))));
  $("sample").replaceChildren(make("thead", {}, make("tr", {}, ...headers)), make("tbody", {}, ...lines));
  const options = choice.headers.map((header, at) => new Option(header, at, false, header.toLowerCase() === (id_column ?? "id").toLowerCase()));
  $("id-column").replaceChildren(new Option("their line numbers", ""), ...options);
}

$("columns").onsubmit = async (event) => {
  event.preventDefault();
  const form = new FormData($("columns"));
  const chosen = { compared: form.getAll("compared").map(Number), id: form.get("id") ? Number(form.get("id")) : null };
  $("compare").disabled = true;
  $("comparing").hidden = false;
  await json("review/columns", {}, chosen).finally(() => ([$("compare").disabled, $("comparing").hidden] = [false, true]));
  history.replaceState(null, "", location.pathname);
  location.reload();
};
