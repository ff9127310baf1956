// The leaderboard's switch and filters, with their state in the address, and saving it as it is shown. A filter only hides rows.
"use strict";

for (const frame of document.querySelectorAll(".leaderboard")) {
  const views = [frame.querySelector(".board-view")];
  for (const spare of frame.querySelectorAll("template")) {
    views.push(document.importNode(spare.content.firstElementChild, true));
    makeSortable(views.at(-1).querySelector("table"));
    allowBreaks(views.at(-1).querySelectorAll("tbody .name"));
  }
  const links = [...frame.querySelectorAll(".switch a")];
  const form = frame.querySelector("form");
  const fields = [...form?.elements ?? []];
  const status = frame.querySelector("[role=status]");
  const valueOf = (field) => (field.type === "checkbox" && !field.checked ? "" : field.value.trim());

  const passes = {
    name: (row, text) => foldText(text).split(/\s+/).every((word) => row.dataset.words.includes(word)),
    vendor: (row, vendor) => row.dataset.vendor === vendor,
    tag: (row, tag) => JSON.parse(row.dataset.tags ?? "[]").includes(tag),
    open: (row) => "open" in row.dataset,
    min: (row, least, fact) => amount(row, fact) >= Number(least),
    max: (row, most, fact) => amount(row, fact) <= Number(most),
  };
  const amount = (row, fact) => parseFloat([...row.cells].find((cell) => cell.dataset.fact === fact).dataset.value);
  const shown = () => views.find((view) => view.isConnected);

  function show(view) {
    if (!view.isConnected) {
      const [before, rest] = [frame.querySelector(".board-view"), view.querySelector(".rest")];
      if (rest) rest.open = before.querySelector(".rest")?.open;
      before.replaceWith(view);
    }
    for (const link of links) link.setAttribute("aria-current", link.dataset.by === view.dataset.by);
    const active = fields.filter(valueOf);
    const rows = [...view.querySelectorAll("tbody tr")];
    for (const row of rows) {
      row.dataset.words ??= foldText(`${row.querySelector(".name").textContent} ${row.dataset.vendor ?? ""}`);
      row.hidden = !active.every((field) => passes[field.dataset.test ?? field.name](row, valueOf(field), field.dataset.fact));
    }
    view.classList.toggle("filtered", active.length > 0);
    status.textContent = active.length ? status.dataset.shown.replace("{n}", rows.filter((row) => !row.hidden).length) : "";
  }

  function change(view = shown()) {
    show(view);
    const address = new URL(location);
    const state = [["by", view === views[0] ? "" : view.dataset.by], ...fields.map((field) => [field.name, valueOf(field)])];
    for (const [name, value] of state) {
      if (value) address.searchParams.set(name, value);
      else address.searchParams.delete(name);
    }
    history.replaceState(null, "", address);
  }

  // Sorted, other rows come first, and the folded board's scale would not hold them.
  frame.addEventListener("click", (event) => {
    const heading = event.target.closest("th[aria-sort]");
    if (!heading) return;
    frame.querySelector(".rest")?.setAttribute("open", "");
    for (const cell of shown().querySelectorAll("td.added")) cell.classList.toggle("sorted", cell.cellIndex === heading.cellIndex);
  });

  const viewOf = (measure) => views.find((view) => view.dataset.by === measure) ?? views[0];
  for (const link of links) {
    link.addEventListener("click", (event) => {
      event.preventDefault();
      change(viewOf(link.dataset.by));
    });
  }

  const opener = form?.previousElementSibling;
  if (form) {
    opener.hidden = form.hidden = false;
    opener.addEventListener("click", () => opener.setAttribute("aria-expanded", opener.getAttribute("aria-expanded") === "false"));
    form.addEventListener("input", () => change());
    form.addEventListener("submit", (event) => event.preventDefault());
  }

  onAddress((asked) => {
    for (const field of fields) {
      let value = asked.get(field.name) ?? "";
      if (field.dataset.fact && value && isFinite(value)) {
        // A range may end between two models.
        const same = [...field.options].find((option) => option.value && Number(option.value) === Number(value));
        if (same) value = same.value;
        else field.add(new Option(`${field.options[1].text[0]} ${Number(value).toLocaleString("en", { notation: "compact", maximumSignificantDigits: 6 })}`, value));
      }
      if (field.type === "checkbox") field.checked = value === field.value;
      else field.value = value;
      if (field.selectedIndex < 0) field.selectedIndex = 0;
    }
    if (fields.some(valueOf)) opener.setAttribute("aria-expanded", true);
    show(viewOf(asked.get("by")));
  });

  const offer = document.querySelector(".save-as[data-pieces]");
  offer?.addEventListener("click", (event) => {
    const [link, view] = [event.target.closest("a"), shown()];
    if (!link || (view === views[0] && !view.matches(".filtered") && !view.querySelector("[aria-sort]"))) return;
    event.preventDefault();
    const pages = [...view.querySelectorAll("tbody tr:not([hidden])")].map((row) => row.dataset.page);
    saveBoard(offer.dataset.pieces, view.dataset.by, pages, link.pathname.split("/").at(-1)).catch(() => offer.replaceChildren(offer.dataset.failed));
  });
}

// The build has written each file in pieces (render/pieces.py). This only chooses and orders those of the rows.
async function saveBoard(source, measure, pages, name) {
  const script = Object.assign(document.createElement("script"), { src: source });
  await new Promise((onload, onerror) => document.head.append(Object.assign(script, { onload, onerror })));
  script.remove();
  const [board, format] = [script.views[measure], name.split(".").at(-1)];
  const places = pages.map((page) => board.rows.indexOf(page));
  const texts = board[format === "png" ? "svg" : format].flatMap(([pieces, start, stop]) => {
    if (start && start >= places.length) return [];
    return pieces.map((piece) => {
      if (typeof piece === "string") return piece;
      const rows = places.slice(start, stop).map((place) => piece[1][place] ?? "").join("");
      return rows && piece[0] + rows;
    });
  });
  const file = ["svg", "png"].includes(format) ? await stacked(texts.join(""), format) : new Blob(texts);
  Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download: name }).click();
}

// Closes the gaps between the strips of a picture.
async function stacked(text, format) {
  const svg = new DOMParser().parseFromString(text, "image/svg+xml").documentElement;
  const { width } = svg.viewBox.baseVal;
  let height = 0;
  for (const strip of svg.querySelectorAll("g")) {
    strip.setAttribute("transform", `translate(0 ${height - strip.dataset.top})`);
    height += strip.dataset.bottom - strip.dataset.top;
  }
  svg.setAttribute("viewBox", `0 0 ${width} ${height}`);
  svg.setAttribute("height", Math.round((height * svg.getAttribute("width")) / width));
  svg.querySelector("rect").setAttribute("height", height);
  const file = new Blob([new XMLSerializer().serializeToString(svg)], { type: "image/svg+xml" });
  if (format === "svg") return file;
  const image = Object.assign(new Image(), { src: URL.createObjectURL(file) });
  await image.decode();
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  canvas.getContext("2d").drawImage(image, 0, 0, width, height);
  return new Promise((done) => canvas.toBlob(done));
}
