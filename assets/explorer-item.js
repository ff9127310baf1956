// One item, with every model's answer side by side.
"use strict";

// It may give a function to call once the page is in view.
sitegen.drawItem = async (parts, query, isCurrent) => {
  const { index, say, el, fill, paragraph, is, shardOf, loadShard, recordsOf, textsOf } = parts;
  const { inlaid, around, masked, sourceSwitch } = parts.inlays;
  const CARDS_AT_ONCE = 24;
  const OUTCOMES = ["failed", "mixed", "unfinished", "passed", "absent"];
  const IN_VIEW = { prompt: [1200, 600], response: [160, 260], expected: [400, 200], answer: [180, 90], reason: [270, 90], column: [270, 90] };
  const KEYS = { prompt: "p", expected: "e", response: "r", answer: "a", reason: "w" };
  const WEB_ADDRESS = /^https?:\/\/[^\s/]\S*$/i;

  const id = query.get("item");
  const item = index.ids.indexOf(id);
  const [opening, section] = ["item-opening", "item"].map((name) => document.getElementById(name));
  const from = { ...Object.fromEntries(query), item: null, first: null, attempt: null, turn: null };
  const [route, label] = from.a && from.b ? ["compare", "back_to_comparison"] : ["failures", "back"];
  const href = sitegen.address(sitegen.routes[route], from) + (route === "compare" ? `#${new URLSearchParams({ item: id })}` : "");
  const back = el("p.actions", el(`a.to-${route}`, { href, id: "back" }, say(`explorer.item.${label}`)));
  const title = el("h1.name.item-id", { id: "item-title", tabindex: -1, ...parts.noun(id) }, id);
  if (item < 0) {
    fill(opening, back, title);
    const reason = index.dropped.find(([dropped]) => dropped === id)?.[1];
    const pieces = reason?.map(([words, href]) => (href ? el("a", { href }, words) : words));
    fill(section, el("p.finding", say(`explorer.item.${reason ? "dropped" : "unknown"}`)),
      reason && el("p", say("explorer.item.why_dropped"), pieces));
    return;
  }

  const shard = shardOf("long", item);
  const [long, ...tiers] = await Promise.all([loadShard("long", shard), recordsOf("short", item), recordsOf("long", item)]);
  if (!isCurrent()) return;
  const records = tiers.flat();
  const question = textsOf(records);
  const hasResponses = tiers[1].some(({ m }) => m >= 0);
  const attemptsOf = index.models.map(() => []); // none are listed where a model made only one
  long.item.forEach((itsItem, at) => itsItem === item && attemptsOf[long.model[at]].push(index.attemptKinds[long.kind[at]]));
  const offset = (item - index.long.starts[shard]) * index.models.length;
  const first = query.getAll("first");
  const rank = ({ model, kind }) => {
    const asked = first.indexOf(index.models[model].id);
    return asked < 0 ? OUTCOMES.indexOf(kind.outcome) : asked - first.length;
  };
  const everyone = index.modelOrder.map((model) => ({ model, kind: index.kinds[long.codes[offset + model]] }));
  const having = (outcome) => everyone.filter(({ kind }) => kind.outcome === outcome);
  const tried = ({ model, kind }) => kind.outcome !== "absent" || attemptsOf[model].length > 0;
  const ran = everyone.filter(tried).sort((a, b) => rank(a) - rank(b));
  const itemDoubts = [is(item, "suspectKey") && say("doubt.key"), is(item, "differs") && say("doubt.prompt")];

  // The rule of render/excerpt.py: a word is marked where it stands alone, unless it never does.
  function marker(marks, whole) {
    const patterns = [...new Set(marks)].filter(Boolean).sort((a, b) => b.length - a.length).map((mark) => {
      const plain = sitegen.literal(mark);
      const alone = (/^[A-Za-z0-9]/.test(mark) ? "(?<![A-Za-z0-9])" : "") + plain + (/[A-Za-z0-9]$/.test(mark) ? "(?![A-Za-z0-9])" : "");
      return new RegExp(alone).test(whole) ? alone : plain;
    });
    const spans = patterns.length ? [...whole.matchAll(new RegExp(patterns.join("|"), "g"))] : [];
    return (low, high) => {
      const nodes = [];
      for (const span of spans) {
        const [left, right] = [Math.max(span.index, low), Math.min(span.index + span[0].length, high)];
        if (left >= right) continue;
        nodes.push(whole.slice(low, left), el("mark", whole.slice(left, right)));
        low = right;
      }
      return [nodes, whole.slice(low, high)];
    };
  }

  // How much of a text fits in view: fewer characters where the lines are short, and up to a gap if one is near.
  function reach(characters, most) {
    const fitting = characters.join("").split("\n").slice(0, Math.max(most / 30, 3)).join("\n");
    const gap = Math.max(fitting.lastIndexOf("\n"), fitting.lastIndexOf(" "));
    return gap > fitting.length * 0.6 ? gap : fitting.length;
  }

  function verbatim(part, texts, whereWhole, key = KEYS[part]) {
    const [kept, omitted] = [texts[key], texts[`${key}n`] ?? 0];
    const whole = kept + (texts[`${key}t`] ?? "");
    if (!omitted && !whole.trim()) return el("em", say("card.blank"));
    if (whole === index.errorRemoved) return el("em", say("explorer.error_removed"));
    if (part === "column" && !omitted && WEB_ADDRESS.test(whole)) return el("a.name", { href: whole, rel: "nofollow noreferrer" }, whole);
    const plain = marker(part === "response" ? texts.h ?? [] : [], whole);
    let inlays = texts[`${key}i`];
    const marked = (low, high) => inlaid(whole, inlays, low, high, plain);
    const edges = [0, ...sitegen.drawnSpans(masked(whole, inlays)).flat(), whole.length]; // prose and drawn blocks in turn
    const blocks = (low, high) => edges.slice(1).map((edge, at) => {
      const [left, right] = [Math.max(edges[at], low), Math.min(edge, high)];
      return left < right && (at % 2 ? el("div.drawn", { tabindex: 0 }, marked(left, right)) : el("div.words", marked(left, right)));
    });
    const options = JSON.parse(texts[`${key}o`] ?? "[]");
    function piece(low, high) {
      const inside = options.filter(([left, right]) => left < high && right > low);
      if (!inside.length) return blocks(low, high);
      const items = inside.map(([left, right, isKey]) =>
        el("li", blocks(Math.max(left, low), Math.min(right, high)), isKey && el("b.tag.expected", say("card.option.expected"))));
      return [blocks(low, inside[0][0]), el("ol.options", items), blocks(high - whole.slice(inside.at(-1)[1], high).trimStart().length, high)];
    }
    const box = (...children) => el(`div.verbatim.${part}`, { translate: "no" }, children);
    const [head, tail] = IN_VIEW[part];
    if (!omitted && whole.length < head + tail + 240 && whole.split("\n").length < (head + tail) / 20) {
      return box(piece(0, whole.length));
    }
    const start = around(inlays, reach([...kept].slice(0, head), head))[1];
    const end = Math.max(around(inlays, whole.length - reach([...(texts[`${key}t`] ?? kept)].slice(-tail).reverse(), tail))[0], start);
    const folded = [...whole.slice(start, end)].length + omitted;
    inlays = parts.inlays.outOfFold(inlays, start, end, whole.length);
    const middle = omitted
      ? [piece(start, kept.length), el("p.omitted", say("card.omitted", { n: omitted }), " ", whereWhole), piece(kept.length, end)]
      : piece(start, end);
    return box(piece(0, start), folded > 0 && el("details", el("summary", say("card.folded", { n: folded })), middle), piece(end, whole.length));
  }

  const entry = (part, content, label) => [el("dt", label ?? say(`card.part.${part}`)), el("dd", content)];

  function whereWhole(failing) {
    if (!failing) return say("explorer.item.whole_with_author");
    return el("a", { href: `${parts.modelAddress(failing.model)}#downloads` }, say("explorer.item.whole_in_downloads"));
  }

  function disputeAddress({ model, kind }) {
    const fields = { model: index.models[model].id, item: id };
    const page = index.address + parts.itemAddress(item, [model]).slice(sitegen.address("").length);
    const body = say("dispute.body", {
      ...fields, status: kind.statusName, failed: kind.replayFailures + 1, attempts: kind.replays + 1, page,
    });
    const [before, between] = index.dispute;
    if (between === undefined) return before;
    return before + encodeURIComponent(say("dispute.title", fields)) + between + encodeURIComponent(body);
  }

  const attemptName = ({ phase, number }) => say(`explorer.attempt.${phase}`, { n: number });
  const attemptOutcome = ({ passed }) => (passed === null ? "unfinished" : passed ? "passed" : "failed");
  const reasonName = (failed) => (failed ? undefined : say("explorer.item.grader_note"));

  const spoken = ran.flatMap((cell) => records.filter(({ m, c }) => c && m === cell.model).map((record) => {
    const place = record.k ?? 0;
    const listed = attemptsOf[cell.model][place];
    const [outcome, shown] = listed ? [attemptOutcome(listed), listed.shown] : [cell.kind.outcome, true];
    const whole = () => whereWhole(shown && outcome === "failed" && cell);
    return {
      model: cell.model, place, shown, whole, json: record.c, passed: outcome === "passed",
      label: [say(`explorer.outcome.${outcome}`), index.models[cell.model].name, listed && attemptName(listed)].filter(Boolean).join(" · "),
      reason: () => record.w && el("dl.parts", entry("reason", verbatim("reason", textsOf([record], cell.model), whole()), reasonName(outcome === "failed"))),
    };
  }).sort((a, b) => a.place - b.place));
  const conversations = spoken.length > 0 && sitegen.conversations(parts, query, item, spoken);

  // What a model was asked, where that is its own, and what it answered.
  function response(cell, place, failed, shown) {
    const texts = textsOf(records.filter(({ m, k }) => m < 0 || (k ?? 0) === place), cell.model);
    const whole = () => whereWhole(shown && failed && cell); // the downloads hold one attempt of each failure
    const part = (name, label) => entry(name, verbatim(name, texts, whole()), label);
    const adds = texts.a?.trim() && texts.a.trim() !== texts.r?.trim();
    const unanswered = shown && cell.kind.unanswered && texts.r && !texts.a && !texts.w;
    const pictures = ({ pi = [] }) => pi.filter(({ kind }) => kind === "picture").map(({ value }) => value).join();
    const hasOwn = (name) => ["", "n", "t"].some((suffix) => texts[KEYS[name] + suffix] !== question[KEYS[name] + suffix])
      || (name === "prompt" && pictures(texts) !== pictures(question));
    const { calls, link } = texts.c ? conversations.summary(cell.model, place) : {};
    const showsBlanks = /[␣⇥↵]/.test(`${texts.e}${texts.a}`) && !/[␣⇥↵]/.test(question.e);
    const entries = [
      hasOwn("expected") && part("expected", showsBlanks ? undefined : say("explorer.item.own_expected")),
      adds && part("answer"),
      unanswered && entry("answer", el("em", say("card.no_answer"))),
      texts.w && part("reason", reasonName(failed)),
      calls && entry("calls", calls, say("conversation.last_calls")),
      texts.r !== undefined && (texts.r || !calls) && part("response", calls ? say("conversation.last_words") : undefined),
      ...index.columns.map(([name, key]) => texts[key] && entry("column", verbatim("column", texts, whole(), key), name)),
    ].flat().filter(Boolean);
    return [
      hasOwn("prompt") && el("details.fold", el("summary", say("explorer.item.own_prompt")), verbatim("prompt", texts, whole())),
      entries.length > 0 && el("dl.parts", entries),
      showsBlanks && el("p.note", say("card.blanks")),
      link,
    ].filter(Boolean);
  }

  function attempt(cell, listed, place) {
    const { shown, passed, forgiven, reason } = listed;
    const remark = forgiven ? say("explorer.attempt.forgiven") : reason && say("explorer.stopped", { reason });
    const heading = [
      el("span", attemptName(listed)), " ",
      parts.outcome("span", { outcome: attemptOutcome(listed) }),
      remark && [" ", el("small", remark)],
    ];
    const said = response(cell, place, passed === false, shown);
    return el("li", said.length ? el("details.fold", shown ? { open: "" } : {}, el("summary", heading), said) : el("p", heading));
  }

  function card(cell) {
    const { model, kind } = cell;
    const attempts = attemptsOf[model].map((described, place) => attempt(cell, described, place));
    return el(`article.card.${kind.outcome}${kind.red ? ".solo" : ""}`, { tabindex: -1 },
      el("div.heading", el("h3", parts.modelLink(model)), parts.outcome("p", kind)),
      kind.evidence.length > 0 && parts.evidence(kind),
      paragraph("p.caution", kind.doubts.filter((doubt) => !itemDoubts.includes(doubt))),
      attempts.length > 0 ? el("ol.attempts", attempts) : response(cell, 0, Boolean(kind.status), true),
      kind.status && index.dispute && el("p.actions", el("a", { href: disputeAddress(cell) }, say("card.dispute"))));
  }

  const cards = el("div.wide.answers");
  const more = el("button.button", { type: "button" });
  function addCards() {
    const added = ran.slice(cards.children.length, cards.children.length + CARDS_AT_ONCE).map(card);
    cards.append(...added);
    const left = ran.length - cards.children.length;
    more.textContent = say("explorer.item.more", { n: Math.min(left, CARDS_AT_ONCE), left });
    more.hidden = !left;
    return added[0];
  }
  more.addEventListener("click", () => addCards().focus());
  do addCards();
  while (history.state?.place && !more.hidden); // the place to return to may be on any card

  const [failed, mixed, unfinished, passed] = OUTCOMES.map((outcome) => having(outcome).length);
  const absent = everyone.length - ran.length;
  const finished = failed + mixed + passed;
  const tally = !finished ? "none_finished" : finished === 1 ? `one_${passed ? "passed" : "failed"}`
    : passed === finished ? "all_passed" : failed === finished ? "none_passed" : !passed ? "none_always" : mixed ? "some_always" : "some";
  const failing = ran.find(({ kind }) => kind.status);
  const asking = ["prompt", "expected"].filter((part) => question[KEYS[part]]);
  const wordless = !asking.length && !hasResponses;
  const lack = is(item, "private") ? "card.private" : is(item, "cut") ? "explorer.item.cut" : wordless && "card.no_text";
  const absentees = everyone.filter((cell) => !tried(cell)).slice(0, 12).map(({ model }) => index.models[model].name);

  fill(opening, back, title, el("p.byline", parts.where(item)));
  fill(section,
    paragraph("p.finding", [say(`explorer.item.tally.${tally}`, { n: finished, passed })]),
    paragraph("p", [
      mixed > 0 && finished > 1 && say("explorer.item.mixed", { n: mixed }),
      unfinished > 0 && finished > 0 && say("explorer.item.unfinished", { n: unfinished }),
    ]),
    paragraph("p.caution", itemDoubts),
    lack && paragraph("p.note", [say(lack)], is(item, "cut") && whereWhole(failing)),
    asking.length > 0 && el("dl.parts", asking.map((part) => entry(part, verbatim(part, question, whereWhole(failing))))),
    sourceSwitch(),
    el("h2", say("explorer.item.answers")),
    cards,
    el("p", more),
    paragraph("p.note", [
      absent > 0 && say(absent > absentees.length ? "explorer.item.many_absent" : "explorer.item.absent", {
        n: absent, models: absentees.join(say("format.comma")),
      }),
      ran.some(({ model }) => attemptsOf[model].some(({ phase }) => phase !== "main")) && say("explorer.item.unscored"),
    ]),
    conversations.nodes);
  return conversations.arrive;
};
