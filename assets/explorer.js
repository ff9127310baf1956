// The list of failures and its filters. The address holds all of the state.
"use strict";

(() => {
  const FILTERS = ["model", "family", "level", "band", "status", "kind", "doubt", "solo", "leaders", "q"];
  const FROM_INDEX = ["model", "family", "level"]; // the filters whose options arrive with it
  const STATUSES = ["confirmed", "not_reproduced", "pending"];
  const FIRST_SCREEN = 6; // rows; the text of the others loads once the page has been drawn
  const TEXT_WAIT_MS = 25; // text that takes longer joins rows that are already shown
  const ITEM_WAIT_MS = 150; // an item that takes longer says that it is loading
  const [form, folded, count, remarks, results, clear] =
    ["filters", "more-filters", "count", "remarks", "results", "clear"].map((id) => document.getElementById(id));
  const pageTitle = document.title;
  const here = (query) => sitegen.address(sitegen.routes.failures, query);
  const elsewhere = document.getElementById("elsewhere") ?? "";
  let listed = null; // the query that the list shows

  function show(view) {
    for (const id of ["list-opening", "explorer"]) document.getElementById(id).hidden = view !== "list";
    for (const id of ["item-opening", "item"]) document.getElementById(id).hidden = view !== "item";
    document.getElementById("waiting").hidden = view !== "waiting";
  }

  function wait() {
    show("waiting");
    scrollTo(0, 0);
  }

  const fields = form.elements;
  const hasOptions = () => fields.model.length > 1;

  function addOptions({ index, say, option, modelOptions }) {
    const collator = new Intl.Collator(document.documentElement.lang, { numeric: true });
    fields.model.append(...modelOptions());
    for (const { id, name } of [...index.families].sort((a, b) => collator.compare(a.name, b.name))) {
      fields.family?.append(option(id, name));
    }
    for (const level of index.levels.slice(1)) fields.level.append(option(level, say("term.level_n", { level })));
  }

  function setForm(query, names) {
    for (const name of names) {
      const value = query.get(name) ?? "";
      if (fields[name]?.type === "checkbox") fields[name].checked = value === "1";
      else if (fields[name] && fields[name].value !== value) fields[name].value = value;
    }
    clear.hidden = !FILTERS.some((name) => query.get(name));
    const chosen = [...folded.querySelectorAll("option:checked:not([value='']), label:has(> :checked)")];
    folded.querySelector("summary span").textContent = chosen.map((node) => ` · ${node.title || node.textContent.trim()}`).join("");
  }

  // Each filter as a position among its values: null when it is not set, and -1 when the report has no such thing.
  function positions({ index }, query) {
    const find = (name, values) => (query.get(name) ? values.indexOf(query.get(name)) : null);
    return {
      model: find("model", index.models.map(({ id }) => id)),
      family: find("family", index.families.map(({ id }) => id)),
      level: find("level", index.levels.map((level) => level?.toString())),
      ...Object.fromEntries(["band", "status", "kind", "doubt"].map((name) =>
        [name, find(name, [...fields[name].options].slice(1).map(({ value }) => value))])),
    };
  }

  async function select(parts, query, isCurrent) {
    const { index, say } = parts;
    const { model, family, level, band, status, kind, doubt } = positions(parts, query);
    const [solo, leaders, phrase] = [query.get("solo") === "1", query.get("leaders") === "1", query.get("q")?.trim()];
    const admits = (wanted, value) => wanted === null || wanted === value;
    const list = await sitegen.load(sitegen.routes.failuresData + (model === null ? "all" : `model-${model}`));
    const modelAt = (row) => model ?? list.model[row];
    const kinds = index.kinds.map((cell) => admits(status, STATUSES.indexOf(cell.status)) && admits(kind, cell.kind)
      && admits(doubt, Number(cell.contested)) && (!solo || cell.solo));
    const within = (item) => admits(family, index.family[item]) && admits(level, index.level[item]);
    let rows = [];
    let unlisted = 0;
    for (let row = 0; row < list.item.length; row++) {
      if (!kinds[list.kind[row]] || !within(list.item[row]) || !admits(band, list.band[row])) continue;
      if (leaders && !index.models[modelAt(row)].leader) continue;
      rows.push(row);
      unlisted += list.more?.[row] ?? 0;
    }
    const chosen = { list, modelAt, rows, unlisted, total: rows.length + unlisted, unfailed: [], uncovered: 0 };
    if (!phrase) return chosen;

    const failed = new Set(rows.map((row) => list.item[row]));
    const others = [model, band, status, kind, doubt].every((filter) => filter === null) && !solo && !leaders
      ? [...index.ids.keys()].filter((item) => within(item) && !parts.is(item, "failed"))
      : [];
    const items = new Set([...failed, ...others]);
    const found = await sitegen.search(parts, phrase, items, query.get("deep") === "1", (done, n) => {
      if (isCurrent() && done % 16 === 1) count.textContent = say("explorer.search.running", { done, n });
      return isCurrent();
    });
    rows = found.among(rows, (row) => [list.item[row], modelAt(row)]);
    const unfailed = found.among(others, (item) => [item, -1]);
    const uncovered = index.parts.length ? [...items].filter((item) => !parts.hasText(item)).length : 0;
    return { ...chosen, rows, total: rows.length, found, unfailed, uncovered };
  }

  function gistOf({ gist, ends }, texts, contexts = {}) {
    const shown = { prompt: ends(texts, "p"), expected: ends(texts, "e", 60), answer: ends(texts, "g"), response: texts.t, reason: texts.y };
    return gist(Object.entries({ ...shown, ...contexts }));
  }

  // The row at once, and a function that adds its text.
  function drawRow(parts, from, { list, modelAt, found }, row) {
    const { index, el } = parts;
    const [item, model, kind] = [list.item[row], modelAt(row), index.kinds[list.kind[row]]];
    const evidence = parts.evidence(kind, index.others[list.others[row]]);
    const node = el("li",
      el("h2", el("a.open", { href: parts.itemAddress(item, [model], from) }, el("span.name", index.models[model].name), " ", parts.itemName(item))),
      el("p.where", parts.where(item)),
      evidence,
      parts.paragraph("p.caution", kind.doubts));
    const addText = async () => evidence.after(gistOf(parts, await parts.shortTexts(item, model), found?.contexts(item, model)) || "");
    return { node, addText };
  }

  // Other pages count the failures of one status, and this is where the reader finds that number again.
  function byStatus({ index, say, el }, query, { list, rows, found }) {
    const counts = Object.fromEntries(STATUSES.map((status) => [status, 0]));
    for (const row of rows) counts[index.kinds[list.kind[row]].status] += 1 + (found ? 0 : list.more?.[row] ?? 0);
    const link = (status) => el("a", { href: here({ ...Object.fromEntries(query), page: null, status }) },
      say(`explorer.by_status.${status}`, { n: counts[status] }));
    return rows.length > 0 && el("p.actions", { id: "statuses" }, STATUSES.filter((status) => counts[status]).map((status) => [link(status), " "]));
  }

  function remarksOn(parts, query, chosen) {
    const { index, say, el, paragraph } = parts;
    const { list, rows, unlisted, found, uncovered } = chosen;
    const doubted = unlisted || query.get("doubt") ? 0 : rows.filter((row) => index.kinds[list.kind[row]].contested).length;
    const skipped = found?.unsearched;
    return [
      !query.get("status") && byStatus(parts, query, chosen),
      paragraph("p.note", [doubted > 0 && say("explorer.doubted", { n: doubted }), found?.clipped && say("explorer.search.clipped")]),
      paragraph("p.caution", [
        unlisted > 0 && say("explorer.capped", { n: unlisted }),
        uncovered > 0 && say("explorer.search.uncovered", { n: uncovered }),
        skipped && say(`explorer.search.without_${skipped.tier}`),
      ], skipped && el("a", { href: here({ ...Object.fromEntries(query), page: null, deep: 1 }), id: "deeper" },
        say("explorer.search.deeper", { n: Math.ceil(skipped.bytes / 1e6) }))),
    ];
  }

  function unfailedItems(parts, from, { unfailed, found }) {
    const { index: { pageRows }, say, el } = parts;
    const [page, title] = [parts.pageOf(from.page_unfailed, unfailed.length, pageRows), say("explorer.search.unfailed", { n: unfailed.length })];
    const drawn = unfailed.slice((page - 1) * pageRows, page * pageRows).map((item) => {
      const node = el("li", el("h3", el("a.open", { href: parts.itemAddress(item, [], from) }, parts.itemName(item))), el("p.where", parts.where(item)));
      return { node, addText: async () => node.append(gistOf(parts, await parts.shortTexts(item), found.contexts(item, -1)) || "") };
    });
    const pager = parts.pager(page, unfailed.length, pageRows, (to) => here({ ...from, page_unfailed: to > 1 ? to : null }), title);
    const heading = el("h2", { id: "unfailed", tabindex: -1 }, title);
    return { drawn, node: drawn.length > 0 && el("div.unfailed", heading, el("ol.rows", drawn.map(({ node }) => node)), pager) };
  }

  async function drawList(parts, query, isCurrent) {
    const { index, say, el, fill } = parts;
    if (!hasOptions()) addOptions(parts);
    setForm(query, FROM_INDEX);
    const unknown = Object.entries(positions(parts, query)).find(([, position]) => position === -1)?.[0];
    if (unknown) {
      fill(count, say(`explorer.unknown.${FROM_INDEX.includes(unknown) ? unknown : "value"}`, { filter: unknown, name: query.get(unknown) }));
      return [remarks, results].forEach((node) => fill(node));
    }
    results.classList.add("stale");
    const chosen = await select(parts, query, isCurrent);
    const page = parts.pageOf(query.get("page"), chosen.rows.length, index.pageRows);
    if (!isCurrent()) return;
    const shown = chosen.rows.slice((page - 1) * index.pageRows, page * index.pageRows);
    const from = Object.fromEntries(query);
    const drawn = shown.map((row) => drawRow(parts, from, chosen, row));
    const rows = drawn.map(({ node }) => node);
    const unfailed = unfailedItems(parts, from, chosen);
    drawn.push(...unfailed.drawn);
    const addText = (some) => Promise.all(some.map((row) => row.addText()));
    const filled = addText(drawn.slice(0, FIRST_SCREEN));
    await Promise.race([filled, new Promise((resolve) => setTimeout(resolve, TEXT_WAIT_MS))]);
    if (!isCurrent()) return;
    const counted = !chosen.total ? (clear.hidden ? "no_failures" : "none") : clear.hidden ? "all" : query.get("status") || "some";
    fill(count, say(`explorer.count.${counted}`, { n: chosen.total }));
    fill(remarks, remarksOn(parts, query, chosen));
    const pageAddress = (to) => here({ ...from, page: to > 1 ? to : null });
    fill(results,
      rows.length > 0 && el("ol.rows", { start: (page - 1) * index.pageRows + 1 }, rows),
      parts.pager(page, chosen.rows.length, index.pageRows, pageAddress, say("explorer.pages")),
      unfailed.node);
    results.classList.remove("stale");
    await Promise.all([filled, new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)))]);
    await addText(drawn.slice(FIRST_SCREEN));
  }

  async function draw(query, isCurrent, how) {
    const opened = query.get("item");
    if (!opened && !query.get("model")) sitegen.load(`${sitegen.routes.failuresData}all`).catch(() => {}); // beside the index
    setForm(query, FILTERS); // before any wait, during which the reader may type
    const waiting = opened && setTimeout(() => isCurrent() && wait(), ITEM_WAIT_MS);
    const ready = sitegen.ready();
    if (opened) {
      const arrive = await ready.then((parts) => isCurrent() && sitegen.drawItem(parts, query, isCurrent)).finally(() => clearTimeout(waiting));
      if (!isCurrent()) return;
      show("item");
      document.title = `${opened} · ${pageTitle}`;
      if (how.focus || how.returned) {
        scrollTo(0, 0);
        document.getElementById("item-title").focus({ preventScroll: true });
      }
      return arrive?.();
    }
    const parts = await ready;
    if (!isCurrent()) return;
    show("list");
    document.title = pageTitle;
    if (listed !== query.toString()) {
      listed = null;
      await drawList(parts, query, isCurrent);
      if (!isCurrent()) return;
      listed = query.toString();
    }
    if (how.focus) document.getElementById(how.focus).focus();
  }

  function complain(message) {
    show("list");
    count.textContent = message;
    listed = null;
    remarks.replaceChildren(elsewhere);
    results.replaceChildren();
  }

  for (const node of [remarks, results]) node.replaceChildren();
  count.textContent = count.dataset.loading;
  form.hidden = false;
  folded.open = matchMedia("(min-width: 40rem)").matches;
  const go = sitegen.follow(draw, complain);

  // Typing is one step of history, however many keys it takes.
  let typing;
  function applyFilters(typed) {
    clearTimeout(typing);
    const chosen = new FormData(form);
    const before = new URLSearchParams(location.search);
    const value = (name) => (FROM_INDEX.includes(name) && !hasOptions() ? before : chosen).get(name);
    const address = here({ ...Object.fromEntries(FILTERS.map((name) => [name, value(name)])), deep: before.get("deep") });
    if (new URL(address).search === location.search) return;
    go(address, { replace: typed && history.state?.typed, state: { typed } });
  }

  function typed(event) {
    clearTimeout(typing);
    if (!event.isComposing) typing = setTimeout(applyFilters, 200, true);
  }

  fields.q.addEventListener("input", typed);
  fields.q.addEventListener("compositionend", typed);
  form.addEventListener("change", (event) => event.target.name !== "q" && applyFilters(false));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    applyFilters(true);
  });

  document.querySelector("main").addEventListener("click", (event) => {
    const link = event.target.closest("a.open, .pager a, #clear, #deeper, #back.to-failures, #statuses a");
    if (!link || !sitegen.isPlainClick(event)) return;
    event.preventDefault();
    clearTimeout(typing);
    if (link.id === "back" && history.state?.fromList) return history.back();
    go(link.href, { focus: link.closest(".unfailed") ? "unfailed" : "count", state: { fromList: link.matches(".open") } });
  });
})();
