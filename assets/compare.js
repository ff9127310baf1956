// Two models side by side. The verdict on each pair comes from analysis/ranking/head_to_head.py.
"use strict";

(() => {
  const ROWS = 10;
  const OPEN_FAMILIES = 12;
  const HEADLINES = { few_items: "chance", no_score: "unranked", no_shared: "unranked" }; // verdicts that share one
  const [comparison, form, outcome, reasons, differences, split, families, chosen, sides] =
    ["comparison", "choose", "outcome", "reasons", "differences", "split", "families", "items", "sides"].map((id) => document.getElementById(id));
  const here = (query) => sitegen.address(sitegen.routes.compare, query);

  // A model that is not named is the best one left.
  function choose({ index }, query) {
    const [a, b] = ["a", "b"].map((name) => (query.get(name) ? index.models.findIndex(({ id }) => id === query.get(name)) : null));
    const first = a ?? index.modelOrder.find((model) => model !== b);
    return [first, b ?? index.modelOrder.find((model) => model !== first)];
  }

  // For each side, the items that both finished and on which it passed the larger share of its attempts.
  function differing({ index }, order, files) {
    const share = index.kinds.map(({ passes, attempts }) => passes / attempts);
    const ahead = [[], []];
    for (const item of order) {
      const gap = share[files[0].codes[item]] - share[files[1].codes[item]];
      if (gap) ahead[Number(gap < 0)].push(item);
    }
    return ahead;
  }

  function figures({ say, el, modelLink }, { standings, headings }, models) {
    const row = (label, cell) => el("tr", el("th", { scope: "row" }, label), models.map((model) => el("td.n", cell(standings[model]))));
    const names = models.map(modelLink);
    allowBreaks(names);
    return el("table.two",
      el("thead", el("tr", el("td"), names.map((name) => el("th.n", { scope: "col" }, name)))),
      el("tbody",
        row(say("term.rank"), (own) => own.rank),
        headings.map((heading, at) => row(heading, ({ figures: { [at]: [figure, interval] } }) => [figure, interval && el("small", interval)])),
        row(say("compare.finished"), (own) => own.items)));
  }

  // By one of the measures: the side that is ahead, and the fields of a sentence about it.
  function judged({ verdicts, measures, standings }, models, files, at) {
    const lead = Number(standings[models[1]].places[at] < standings[models[0]].places[at]);
    const [first, second] = [standings[models[lead]], standings[models[1 - lead]]];
    const fields = { ...measures[at], a: first.name, b: second.name, score: first.figures[at][0], other: second.figures[at][0] };
    return { lead, first, second, fields, verdict: verdicts[files[lead][`verdict${at}`][models[1 - lead]]] };
  }

  function drawVerdict(parts, table, models, files, ahead) {
    const { say, fill, paragraph } = parts;
    const [{ lead, first, second, verdict, fields }, ...others] = table.measures.flatMap((_, at) => (files[0][`verdict${at}`] ? judged(table, models, files, at) : []));
    Object.assign(fields, { share: table.shares[files[lead].draws[models[1 - lead]]], n: ahead[lead].length });
    // Another measure is mentioned where it has a clear winner that this one has not, or the reverse.
    const dissent = (other) => (other.verdict === "clear" ? (verdict !== "clear" || other.lead !== lead) && "clear"
      : verdict === "clear" && ["chance", "few_items", "equal", "leader"].includes(other.verdict) && "unclear");
    fill(outcome, say(`compare.verdict.${HEADLINES[verdict] ?? verdict}`, fields));
    fill(reasons,
      paragraph("p", [
        say(`compare.why.${verdict}`, fields),
        verdict === "leader" ? second.whyLeader : first.leader && second.leader && say("compare.both_lead"),
      ]),
      paragraph("p.finding", others.filter(dissent).map((other) => say(`compare.though.${dissent(other)}`, other.fields))),
      figures(parts, table, models),
      paragraph("p.note", [fields.meaning, say("compare.intervals")]),
      models.map((model) => {
        const own = table.standings[model];
        const unranked = own.whyUnranked && say("compare.about", { model: own.name, text: own.whyUnranked });
        return paragraph("p.caution", [unranked, own.unfinished, own.unfinished && say("compare.unfinished")]);
      }));
  }

  // A row for each family in which they differ, the largest gaps first. `family` is the one that is open.
  function drawFamilies({ index, say, el, fill, number }, pair, models, ahead, family) {
    const wins = index.families.map(() => [0, 0]);
    ahead.forEach((items, side) => items.forEach((item) => wins[index.family[item]][side]++));
    const gap = (one) => Math.abs(wins[one][0] - wins[one][1]);
    const order = [...wins.keys()].filter((one) => wins[one][0] + wins[one][1]).sort((a, b) => gap(b) - gap(a));
    const most = wins.reduce((sofar, own) => Math.max(sofar, ...own), 0);
    const names = models.map((model) => el("span.name", index.models[model].name));
    const row = (one) => {
      const link = (content, anchor, more) => el("a", { href: `${here({ ...pair, family: index.families[one].id })}#${anchor}`, ...more }, content);
      const name = el("span.name", index.families[one].name);
      allowBreaks([name]);
      return el("tr",
        el("th", { scope: "row" }, link(name, "items", one === family ? { "aria-current": "true" } : {})),
        wins[one].map((n, side) => el(`td${n > wins[one][1 - side] ? ".more" : ""}`, el("div",
          el("span.wins", { style: `--share: ${n / most}` }), n ? link(number(n), `side=${side}`) : "0"))));
    };
    const table = (rows) => el("table.family-wins",
      el("thead", el("tr", el("th", { scope: "col" }, say("term.family")), names.map((name) => el("th", { scope: "col" }, name.cloneNode(true))))),
      el("tbody", rows.map(row)));
    const rest = order.slice(OPEN_FAMILIES);
    allowBreaks(names);
    fill(families, index.families.length > 1 && order.length > 0 && [
      el("p.chart-title", say("compare.families.title")),
      table(order.slice(0, OPEN_FAMILIES)),
      rest.length > 0 && el("details.fold", rest.includes(family) ? { open: "" } : {},
        el("summary", say("compare.families.more", { n: rest.length })), table(rest)),
    ]);
  }

  async function drawSide(parts, query, models, files, side, items) {
    const { index, say, el, ends } = parts;
    const [winner, loser] = [models[side], models[1 - side]];
    const name = `page_${"ab"[side]}`;
    const page = parts.pageOf(query.get(name), items.length, ROWS);
    const family = index.families.find(({ id }) => id === query.get("family"))?.name;
    const title = say(`compare.differ.${family ? "side_in" : "side"}`, { model: index.models[winner].name, n: items.length, family });
    const rows = await Promise.all(items.slice((page - 1) * ROWS, page * ROWS).map(async (item) => {
      const records = await parts.recordsOf("short", item);
      const asked = parts.textsOf(records, loser);
      const kinds = files.map((file) => index.kinds[file.codes[item]]);
      const result = (own) => {
        const [kind, texts] = [kinds[own], parts.textsOf(records, models[own])];
        return el("li",
          el("p.heading", el("span.name", index.models[models[own]].name), " ", parts.outcome("span", kind)),
          kind.status && parts.evidence(kind),
          parts.gist([["answer", ends(texts, "g")], ["response", texts.t]]));
      };
      return el("li",
        el("h4", el("a", { href: parts.itemAddress(item, [loser, winner], Object.fromEntries(query)) }, parts.itemName(item))),
        el("p.where", parts.where(item)),
        parts.gist([["prompt", ends(asked, "p", 90)], ["expected", ends(asked, "e", 60)]]),
        el("ul.both", result(side), result(1 - side)),
        parts.paragraph("p.caution", [...new Set(kinds.flatMap((kind) => kind.doubts))]));
    }));
    const pageAddress = (to) => `${here({ ...Object.fromEntries(query), [name]: to > 1 ? to : null })}#side=${side}`;
    return el("div",
      el("h3.name", { tabindex: -1 }, title),
      rows.length > 0 && el("ol.rows", rows),
      parts.pager(page, items.length, ROWS, pageAddress, title));
  }

  async function draw(query, isCurrent, how) {
    const [parts, table] = await Promise.all([sitegen.ready(), sitegen.load(`${sitegen.routes.compareData}index`)]);
    const { index, say, fill } = parts;
    const models = choose(parts, query);
    if (!isCurrent()) return;
    [...form.elements].forEach((select, side) => {
      if (!select.length) select.append(...parts.modelOptions());
      select.value = index.models[models[side]]?.id ?? "";
    });
    if (models.includes(-1)) return complain(say("explorer.unknown.model", { name: query.get("ab"[models.indexOf(-1)]) }), parts);
    if (models[0] === models[1]) return complain(say("compare.same"));

    const files = await Promise.all(models.map((model) => sitegen.load(`${sitegen.routes.compareData}model-${model}`)));
    const ahead = differing(parts, table.easiestFirst, files);
    const pair = { a: index.models[models[0]].id, b: index.models[models[1]].id };
    for (const name of "ab") query.set(name, pair[name]); // so that a link from here names both
    const family = query.get("family") ? index.families.findIndex(({ id }) => id === query.get("family")) : null;
    if (family === -1) return complain(say("explorer.unknown.family", { name: query.get("family") }), parts);
    const listed = ahead.map((items) => items.filter((item) => family === null || index.family[item] === family));
    const columns = await Promise.all(listed.map((items, side) => drawSide(parts, query, models, files, side, items)));
    if (!isCurrent()) return;
    drawVerdict(parts, table, models, files, ahead);
    const [shared, n] = [files[0].shared[models[1]], ahead[0].length + ahead[1].length];
    differences.hidden = !shared;
    fill(split, say(n ? "compare.differ.some" : "compare.differ.none", { n, shared }));
    drawFamilies(parts, pair, models, ahead, family);
    fill(chosen, family !== null && parts.el("a", { href: `${here(pair)}#items` }, say("compare.families.all")));
    fill(sides, n > 0 && columns);
    if (!how.returned && !showAnchor() && how.focus) outcome.focus();
  }

  // The browser cannot follow an anchor itself, since the lists are drawn after it looks. One names an item, a side, or both lists.
  function showAnchor() {
    const anchor = new URLSearchParams(location.hash.slice(1));
    const link = [...sides.querySelectorAll("h4 a")].find(({ href }) => new URL(href).searchParams.get("item") === anchor.get("item"));
    const heading = sides.querySelectorAll("h3")[anchor.get("side") ?? 0];
    if (!["item", "side", "items"].some((name) => anchor.has(name)) || !heading) return false;
    (link ?? (anchor.get("side") === "1" ? heading : chosen)).scrollIntoView();
    (link ?? heading).focus({ preventScroll: true });
    return true;
  }

  function complain(message, parts) {
    if (parts) parts.fill(outcome, message);
    else outcome.textContent = message;
    reasons.replaceChildren();
    differences.hidden = true;
  }

  comparison.hidden = false;
  document.getElementById("no-script").hidden = true;
  const go = sitegen.follow(draw, complain);
  form.addEventListener("change", () => go(here(Object.fromEntries(new FormData(form)))));
  document.querySelector("main").addEventListener("click", (event) => {
    const link = event.target.closest(".pager a, .model-pairs a, .family-wins a, #items a");
    if (!link || !sitegen.isPlainClick(event)) return;
    event.preventDefault();
    go(link.href, { focus: true });
  });
})();
