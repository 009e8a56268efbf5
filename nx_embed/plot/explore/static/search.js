// The search box, which finds nodes by a part of their name.

import { createTextElement, formatCount, getElement } from "./dom.js";

const MAX_LISTED_MATCH_COUNT = 50;

/** Remove the differences of letter case and diacritics, so that "STRASSE" matches "Straße". */
function foldText(text) {
  return text
    .normalize("NFKD")
    .replaceAll(/[\u0300-\u036f]/g, "")
    .toLowerCase()
    .toUpperCase();
}

/** Return the matching rows: whole names, then prefixes, then the rest, each by degree. */
function findMatches(names, foldedNames, degrees, query) {
  const foldedQuery = foldText(query);
  const groups = [[], [], [], []];
  foldedNames.forEach((name, row) => {
    const position = name.indexOf(foldedQuery);
    if (position > 0) groups[3].push(row);
    else if (name === foldedQuery) groups[names[row] === query ? 0 : 1].push(row);
    else if (position === 0) groups[2].push(row);
  });
  return groups.flatMap((rows) => rows.sort((a, b) => degrees[b] - degrees[a]));
}

/** `onChoose(row)` is called when the user chooses a match. */
export function attachSearch(names, degrees, onChoose) {
  const input = getElement("search");
  const popup = getElement("match-popup");
  const list = getElement("matches");
  let foldedNames = null;
  let listedRows = [];
  let activeIndex = 0;

  const setExpanded = (isExpanded) => {
    popup.hidden = !isExpanded;
    input.ariaExpanded = String(isExpanded);
  };
  const activateOption = (index) => {
    activeIndex = index;
    for (const option of list.children)
      option.ariaSelected = String(option === list.children[index]);
    input.setAttribute("aria-activedescendant", list.children[index]?.id ?? "");
    list.children[index]?.scrollIntoView({ block: "nearest" });
  };
  const chooseRow = (row) => {
    setExpanded(false);
    onChoose(row);
  };
  const updateMatches = () => {
    const query = input.value.trim();
    foldedNames ??= names.map(foldText);
    const rows = query ? findMatches(names, foldedNames, degrees, query) : [];
    listedRows = rows.slice(0, MAX_LISTED_MATCH_COUNT);
    list.replaceChildren(
      ...listedRows.map((row) =>
        createTextElement("div", names[row], {
          id: `match-${row}`,
          role: "option",
          onclick: () => chooseRow(row),
        }),
      ),
    );
    const prefix = rows.length > listedRows.length ? `First ${listedRows.length} of ` : "";
    getElement("match-count").textContent = prefix + formatCount(rows.length, "match", "matches");
    setExpanded(query !== "");
    activateOption(0);
  };

  input.addEventListener("input", updateMatches);
  input.addEventListener("focus", updateMatches);
  input.addEventListener("blur", () => setExpanded(false));
  // The input must keep the focus, or the popup closes before an option receives its click.
  popup.addEventListener("mousedown", (event) => event.preventDefault());
  input.addEventListener("keydown", (event) => {
    if (event.isComposing || !listedRows.length) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.key === "Enter") chooseRow(listedRows[activeIndex]);
    else if (step) activateOption((activeIndex + step + listedRows.length) % listedRows.length);
    else return;
    event.preventDefault();
  });
}
