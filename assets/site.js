// What every page gains from a script: tables that sort, names that wrap at their joints, and folds that open for printing.
"use strict";

function allowBreaks(names) {
  for (const name of names) {
    const pieces = name.children.length ? [] : name.textContent.match(/[^/_]*[/_]+|[^/_]+/g) ?? [];
    if (pieces.length > 1) name.replaceChildren(...pieces.flatMap((piece) => [piece, document.createElement("wbr")]));
  }
}

// What every search box compares: text without case, accents or typographic forms. Most text is ASCII or Han, which is passed over.
function foldText(text) {
  const plain = (letters) => letters.normalize("NFKD").replace(/[\u0300-\u0337\u0339-\u036f\u00ad\u200b]/g, "") // U+0338 is the stroke of ≠
    .replace(/[‘’‚ʼ′]/g, "'").replace(/[“”„]/g, '"').replace(/[‐-―−]/g, "-").replace(/[ßẞ]/g, "ss").replace(/[Σς]/g, "σ");
  return text.replace(/[^\0-\x7f\u4e00-\u9fff]+/g, plain).toLowerCase();
}

// Now, and after Back or Forward, where a browser first puts back what the fields held.
function onAddress(follow) {
  const read = () => follow(new URLSearchParams(location.search));
  read();
  for (const event of ["popstate", "pageshow"]) addEventListener(event, () => setTimeout(read));
}

function makeSortable(table) {
  const collator = new Intl.Collator(document.documentElement.lang, { numeric: true });

  function valueOf(cell) {
    if (!("value" in cell.dataset)) return (cell.querySelector("a") ?? cell).textContent.trim();
    return cell.dataset.value === "" ? null : Number(cell.dataset.value);
  }

  // Each body sorts by itself, so unranked models stay below the rule. Blanks go last either way.
  function sort(table, heading, firstOrder) {
    const current = heading.getAttribute("aria-sort");
    const descending = current ? current === "ascending" : heading.dataset.first === "descending";
    for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", descending ? "descending" : "ascending");
    for (const [body, rows] of firstOrder) {
      const keyed = rows.map((row) => [valueOf(row.cells[heading.cellIndex]), row]);
      keyed.sort(([a], [b]) => {
        if (a === null || b === null) return (a === null) - (b === null);
        return (descending ? -1 : 1) * (typeof a === "string" ? collator.compare(a, b) : a - b);
      });
      body.append(...keyed.map(([, row]) => row));
    }
  }

  if (table.rows.length < 3) return;
  const firstOrder = [...table.tBodies].map((body) => [body, [...body.rows]]);
  table.classList.add("sorting");
  for (const heading of table.tHead.rows[0].querySelectorAll(":scope > :not([aria-hidden])")) {
    const button = Object.assign(document.createElement("button"), { type: "button" });
    button.append(...heading.childNodes);
    heading.append(button);
    heading.addEventListener("click", () => sort(table, heading, firstOrder));
  }
}

// A site that was built without base_url learns its address here, for the snippets in the note's section.
function fillAddress(note, root) {
  // What is left means nothing special to a shell, Markdown or BibTeX.
  let address = root.origin + root.pathname.replace(/[^\w./%~-]/g, (sign) => `%${sign.charCodeAt(0).toString(16).toUpperCase()}`);
  if (root.protocol === "file:" && "folder" in note.dataset) {
    const folder = (root.host && `//${root.host}`) + decodeURIComponent(root.pathname);
    address = /^\/[a-z]:/i.test(folder) ? `"${folder.slice(1, -1)}"/` : `'${folder.slice(0, -1).replaceAll("'", "'\\''")}'/`;
  } else if (!root.protocol.startsWith("http")) return; // nobody else could follow it
  for (const snippet of note.closest("section").querySelectorAll(".snippet > div, .cited")) {
    snippet.textContent = snippet.textContent.replaceAll(`${note.dataset.address}/`, () => address);
  }
  note.remove();
}

(() => {
  document.querySelectorAll("table.sortable").forEach(makeSortable);
  allowBreaks(document.querySelectorAll("h1.name, tbody .name, .glimpse .reason"));

  // A browser leaves a focused link where it is while any of it shows beside the column of names.
  addEventListener("focusin", ({ target }) => {
    if (target.matches?.(".matrix tr > * + * :focus-visible")) target.scrollIntoView({ block: "nearest", inline: "nearest" });
  });

  // "Show all" stands after what it reveals, so the keyboard goes on from the first thing that is new.
  addEventListener("click", (event) => {
    const summary = event.target.closest("summary.show-all");
    if (!summary) return;
    event.preventDefault();
    const [fold, isShown] = [summary.parentNode, (node) => node.getClientRects().length > 0];
    const hidden = [...fold.parentNode.querySelectorAll("tr, li, .card, .figure")].filter((node) => !isShown(node));
    const before = scrollY;
    fold.open = !fold.open;
    const first = hidden.find(isShown);
    if (!first) return summary.scrollIntoView({ block: "nearest" });
    first.tabIndex = -1;
    first.focus({ preventScroll: true });
    scrollTo(scrollX, before); // or the browser would follow the control down the page
  });

  let opened = [];
  addEventListener("beforeprint", () => {
    opened = [...document.querySelectorAll("details.fold:not([open]), details.reveal:not([open])")];
    for (const fold of opened) fold.open = true;
  });
  addEventListener("afterprint", () => {
    for (const fold of opened) fold.open = false;
  });

  for (const note of document.querySelectorAll("[data-address]")) fillAddress(note, new URL("..", document.currentScript.src));
})();
