// What the explorer and the comparison share: the index, its phrases, and the pieces of a row.
// Text only ever becomes a text node.
"use strict";

sitegen.parts = (index) => {
  const { address, load } = sitegen;
  const FLAGS = { private: 1, cut: 2, suspectKey: 4, differs: 8, failed: 16 };
  const HIDDEN = /[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202d\u202e]/g;

  // As render/markup.py shows them.
  const visible = (text) => text.replace(HIDDEN, (letter) => letter < " "
    ? String.fromCharCode(0x2400 + letter.charCodeAt(0))
    : `⟨U+${letter.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}⟩`);

  const number = (n) => String(n).replace(/\B(?=(\d{3})+$)/g, index.messages["format.group"]);

  function plural(forms, n) {
    const named = (category) => forms.find((form) => form.startsWith(`${category}=`))?.slice(category.length + 1);
    if (named("other") === undefined) return forms[Number(n !== 1)];
    return named(new Intl.PluralRules(document.documentElement.lang).select(n)) ?? named("other");
  }

  // The fields of render/language/catalogue.py. A share or a score arrives already worded.
  const say = (key, fields = {}) => index.messages[key].replace(/\{(\w+)(?::([^{}]*))?\}/g, (_, name, spec = "") => {
    const value = fields[name];
    if (spec.includes("|")) return plural(spec.split("|"), value);
    return typeof value === "number" && spec !== "plain" ? number(value) : value;
  });

  const sentences = (lines) => lines.filter(Boolean).join("\n").replace(/([。！？；：）])\n/g, "$1").replaceAll("\n", " ");

  function fill(node, ...children) {
    const kept = children.flat(Infinity).filter(Boolean);
    node.replaceChildren(...kept.map((child) => (typeof child === "string" ? visible(child) : child)));
    return node;
  }

  // el("a.name", { href }, "text"): the attributes are optional, and a child that is false is left out.
  function el(name, ...children) {
    const [tag, ...classes] = name.split(".");
    const node = document.createElement(tag);
    node.classList.add(...classes);
    if (children[0]?.constructor === Object) {
      for (const [key, value] of Object.entries(children.shift())) node.setAttribute(key, value);
    }
    return fill(node, children);
  }

  function paragraph(name, lines, ...after) {
    const text = sentences(lines);
    return text && el(name, text, after.filter(Boolean).map((node) => [" ", node]));
  }

  const inlays = sitegen.inlays({ el, say });
  const is = (item, flag) => Boolean(index.flags[item] & FLAGS[flag]);
  const hasText = (item) => index.parts.length > 0 && !is(item, "private") && !is(item, "cut");

  function shardOf(tier, item) {
    const { starts } = index[tier];
    let shard = 0;
    while (starts[shard + 1] <= item) shard++;
    return shard;
  }

  const loadShard = (tier, shard) => load(`${sitegen.routes.failuresData}${tier}-${shard}`, index[tier].versions[shard]);

  async function recordsOf(tier, item) {
    const { records } = hasText(item) ? await loadShard(tier, shardOf(tier, item)) : { records: [] };
    return records.filter((record) => record.i === item);
  }

  // A later record's text replaces an earlier one's, and with it what was left out of that (n), its end (t), inlays (i) and options (o).
  function merged(records) {
    const texts = {};
    for (const record of records) {
      const given = Object.entries(record).filter(([, value]) => value !== null);
      for (const [key] of given) for (const suffix of "ntio") delete texts[key + suffix];
      Object.assign(texts, Object.fromEntries(given));
    }
    return texts;
  }

  // The item's own text, which is under the model -1, with a model's laid over it.
  const textsOf = (records, model = -1) => merged([...new Set([-1, model])].flatMap((writer) => records.filter(({ m }) => m === writer)));
  const shortTexts = async (item, model) => textsOf(await recordsOf("short", item), model);

  const modelAddress = (model) => address(index.models[model].page);
  const modelLink = (model) => el("a.name", { href: modelAddress(model) }, index.models[model].name);
  // `from` is the query of the list or the comparison to which the item's page leads back.
  const itemAddress = (item, first = [], from = {}) =>
    address(sitegen.routes.failures, { ...from, item: index.ids[item], first: first.map((model) => index.models[model].id) });

  // An id that is a bare number would read as a count.
  const noun = (id) => (/\p{L}/u.test(id) ? {} : { "data-noun": say("term.item") });
  const itemName = (item) => el("span.name.id", noun(index.ids[item]), index.ids[item]);

  function where(item) {
    const family = index.families[index.family[item]];
    const level = index.levels[index.level[item]];
    return [
      index.hasFamilies && el("span", el("a.name", { href: address(family.page) }, family.name)),
      level !== null && el("span", say("term.level_n", { level })),
    ].map((span) => span && [span, " "]);
  }

  const evidence = (kind, phrase, solo = say("card.solo")) => el("ul.evidence",
    kind.solo && el(kind.red ? "li.tag.solo" : "li.tag", solo),
    kind.kindName && el("li.tag", kind.kindName),
    kind.status && kind.status !== "confirmed" && el("li.tag", kind.statusName),
    [phrase, ...kind.evidence].map((line) => line && el("li", line)));

  const outcome = (tag, kind) => el(`${tag}.outcome.${kind.outcome}`, say(`explorer.outcome.${kind.outcome}`, kind));

  // The start and the end, since prompts of one family often share either.
  function ends(texts, key, length = 110) {
    if (texts[key] === undefined) return undefined;
    const [whole, found] = [texts[key] + (texts[`${key}t`] ?? ""), texts[`${key}i`]?.filter(({ kind }) => kind !== "picture")];
    const [low, high] = [whole.search(/\S|$/), whole.trimEnd().length];
    const piece = (left, right) => (found ? inlays.inlaid(whole, found, left, right) : whole.slice(left, right));
    if (high - low <= 2 * length + 20) return piece(low, high);
    const headEnd = low + whole.slice(low, low + length).replace(/[\ud800-\udbff]$|\s\S{0,15}$/, "").length;
    const last = found?.find(({ kind, end }) => kind === "drawing" && end >= high)?.start ?? high; // a drawing takes one line
    const tailStart = last - whole.slice(Math.max(last - length, 0), last).replace(/^[\udc00-\udfff]|^\S{0,15}\s/, "").length;
    const [left, right] = [inlays.around(found, headEnd)[1], inlays.around(found, tailStart)[0]];
    return left < right ? [piece(low, left), " … ", piece(right, high)] : piece(low, high);
  }

  function gist(entries) {
    const given = entries.filter((entry) => entry && entry[1] !== undefined);
    return given.length > 0 && el("dl.gist", given.map(([part, text]) => [
      el("dt", say(`card.part.${part}`)),
      el(`dd.${part}`, { translate: "no" }, text && text !== index.errorRemoved
        ? el("span", text) : el("em", say(text ? "explorer.error_removed" : "card.blank"))),
    ]));
  }

  // `link(page)` gives the address of a page, counted from 1.
  function pager(page, total, pageSize, link, label) {
    if (total <= pageSize) return null;
    const last = Math.min(page * pageSize, total);
    const step = (to, key, rel) => el("a.button", { href: link(to), rel }, say(key));
    return el("nav.pager", { "aria-label": label },
      el("span", say("explorer.showing", { first: (page - 1) * pageSize + 1, last, n: total })),
      page > 1 && step(page - 1, "explorer.previous", "prev"),
      last < total && step(page + 1, "explorer.next", "next"));
  }

  const pageOf = (asked, total, pageSize) => Math.max(1, Math.min(parseInt(asked, 10) || 1, Math.ceil(total / pageSize)));
  const option = (value, label) => el("option", { value }, label);
  const modelOptions = () => index.modelOrder.map((model) => option(index.models[model].id, index.models[model].name));

  return {
    index, say, number, el, fill, paragraph, is, hasText, shardOf, loadShard, recordsOf, textsOf, shortTexts, modelAddress,
    modelLink, itemAddress, noun, itemName, outcome, where, evidence, ends, gist, inlays, pager, pageOf, option, modelOptions,
  };
};

sitegen.ready = () => (sitegen.shared ??= sitegen.load(`${sitegen.routes.failuresData}index`).then(sitegen.parts).catch((error) => {
  sitegen.shared = null;
  throw error;
}));
