// Searching the text. A word is any run of characters, so the text needs no spaces between its words.
"use strict";

sitegen.literal = (text) => text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");

// Patterns for folded text: the whole query, and then each word or quoted phrase, the longest first.
sitegen.patterns = (query) => {
  const words = [...foldText(query).matchAll(/"([^"]*[^"\s][^"]*)"(?!\S)|\S+/g)].map(([word, phrase]) => phrase?.trim() ?? word);
  // The quotes around the name of a call's argument are not shown, so it is found with them or without.
  const pattern = (text) => sitegen.literal(text).replace(/\s+/g, "\\s+").replace(/"(\w+)":(?:\\s\+)?/g, '"?$1"?:\\s*');
  return [...new Set([words.join(" "), ...words.sort((a, b) => b.length - a.length)])].map((text) => new RegExp(pattern(text)));
};

// `items` are the ones worth searching. Text past a modest amount is searched only when `all` is set.
sitegen.search = async ({ index, el, hasText, shardOf, loadShard }, phrase, items, all, onProgress) => {
  const UNASKED_BYTES = 16e6;
  const FIELDS = {
    p: "prompt", pt: "prompt", e: "expected", et: "expected", g: "answer", y: "reason", t: "response",
    r: "response", rt: "response", a: "answer", at: "answer", w: "reason", wt: "reason",
  };
  const KEYS = Object.keys(FIELDS);
  const patterns = sitegen.patterns(phrase);
  const found = new Map(); // for each pattern, the first text that has it
  const clipped = new Set(); // a prompt that is clipped in the short tier may be whole in the long one
  const place = (item, model) => item * (index.models.length + 1) + model + 1;

  function look(hits, part, text) {
    if (!text || hits[0]) return hits;
    const folded = foldText(text);
    patterns.forEach((pattern, at) => (hits[at] ??= pattern.test(folded) ? { part, text } : null));
    return hits;
  }

  function scan(records) {
    for (const record of records) {
      const at = place(record.i, record.m);
      const hits = found.get(at) ?? [];
      if (!items.has(record.i) || hits[0]) continue;
      if (record.pn || record.rn || record.cn) clipped.add(at);
      else if (record.p) clipped.delete(at);
      for (const key of KEYS) look(hits, FIELDS[key], record[key]);
      for (const text of record.c ? sitegen.conversationTexts(record.c) : []) look(hits, "messages", text);
      if (hits.some(Boolean)) found.set(at, hits);
    }
  }

  let unsearched = null;
  const withText = [...items].filter(hasText);
  for (const tier of ["short", "long"]) {
    const shards = [...new Set(withText.map((item) => shardOf(tier, item)))];
    const total = (sizes) => shards.reduce((sum, shard) => sum + sizes[shard], 0);
    if (unsearched || (total(index[tier].sizes) > UNASKED_BYTES && !all)) {
      unsearched = { tier: unsearched?.tier ?? tier, bytes: (unsearched?.bytes ?? 0) + total(index[tier].downloads) };
      continue;
    }
    let done = 0;
    await Promise.all(shards.map(async (shard) => {
      const { records } = await loadShard(tier, shard);
      if (onProgress(++done, shards.length)) scan(records);
    }));
  }

  const named = ({ id, name }) => look(look([], null, id), null, name);
  const [models, families] = [index.models.map(named), index.hasFamilies ? index.families.map(named) : []];
  const ids = new Map([...items].map((item) => [item, look([], null, index.ids[item])]));

  // The words may stand in different parts of a row.
  function hitsOf(item, model) {
    const sources = [found.get(place(item, -1)), found.get(place(item, model)), ids.get(item), families[index.family[item]], models[model]];
    return patterns.map((_, at) => sources.find((hits) => hits?.[at])?.[at]);
  }

  // The rows that have every word, those with the words together first.
  function among(rows, placeOf) {
    const [together, apart] = [[], []];
    for (const row of rows) {
      const [whole, ...words] = hitsOf(...placeOf(row));
      if (whole) together.push(row);
      else if (words.length && words.every(Boolean)) apart.push(row);
    }
    return together.concat(apart);
  }

  // Where a place in the folded text is in the text itself.
  function unfolded(text, at) {
    let [low, high] = [0, text.length];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if (foldText(text.slice(0, middle)).length <= at) low = middle;
      else high = middle - 1;
    }
    return low;
  }

  // The text around a pattern's first match, with all that match there marked.
  function excerpt(text, pattern, marked) {
    const match = pattern.exec(foldText(text));
    const [start, end] = [unfolded(text, match.index) - 60, unfolded(text, match.index + match[0].length) + 100];
    const near = text.slice(Math.max(start, 0), end).replace(/^[\udc00-\udfff]|[\ud800-\udbff]$/g, "").replace(/\s+/g, " ");
    const edges = [...foldText(near).matchAll(marked)].flatMap(({ 0: word, index: at }) => [unfolded(near, at), unfolded(near, at + word.length)]);
    const pieces = [0, ...edges].map((edge, at) => near.slice(edge, edges[at]));
    return [start > 0 && "…", pieces.map((piece, at) => (at % 2 ? el("mark", piece) : piece)), end < text.length && "…"];
  }

  // An excerpt of each part in which a word was found.
  function contexts(item, model) {
    const all = hitsOf(item, model);
    const hits = all[0] ? [all[0]] : all;
    const marked = new RegExp(patterns.slice(0, hits.length).map(({ source }) => source).join("|"), "g");
    const excerpts = {};
    hits.forEach((hit, at) => hit?.part && (excerpts[hit.part] ??= excerpt(hit.text, patterns[at], marked)));
    return excerpts;
  }

  return { unsearched, clipped: clipped.size > 0, among, contexts };
};
