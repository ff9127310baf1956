// The conversations at an item: one to read, and another beside it. render/conversation.py lays them out.
"use strict";

// What a search looks in. A call's name goes with its arguments.
sitegen.partTexts = ({ name = "", start, end = "" }) => [`${name} ${start}`, end];
sitegen.conversationTexts = (json) => JSON.parse(json).runs.flatMap(({ turns }) => turns).flatMap(({ parts }) => parts).flatMap(sitegen.partTexts);

// `attempts` are those with a conversation, in the order of the page's cards.
sitegen.conversations = ({ index, say, el, fill, option, itemAddress }, query, item, attempts) => {
  // The whole query if a conversation has it, and otherwise the longest word that one has.
  const texts = query.get("q")?.trim() ? attempts.flatMap(({ json }) => sitegen.conversationTexts(json)).map(foldText) : [];
  const sought = sitegen.patterns(query.get("q") ?? "").find((pattern) => texts.some((text) => pattern.test(text)));
  const matches = (text) => sought?.test(foldText(text));
  const isFound = (part) => sitegen.partTexts(part).some(matches);
  const address = (chosen, more) => itemAddress(item, chosen.map(({ model }) => model), { attempt: chosen.map(({ place }) => place + 1), ...more });

  function drawPart(attempt, part) {
    const { kind, name, start, omitted, end, preview, length } = part;
    const said = (text) => text && el("div.said", { translate: "no" }, text);
    const label = [["call", "reasoning"].includes(kind) && [el("b", say(`conversation.${kind}`)), " "], name && [el("code", { translate: "no" }, name), " "]];
    const text = [said(start), omitted > 0 && el("p.omitted", say("card.omitted", { n: omitted }), " ", attempt.whole()), said(end)];
    if (preview === undefined) return el(`div.${kind}`, label, text);
    const summary = el("summary", label, el("small", say("conversation.length", { n: length })), " ", el("span", { translate: "no" }, preview));
    return el(`details.${kind}`, isFound(part) ? { open: "" } : {}, summary, text);
  }

  function drawRun(attempt, { kind, first, last, turns }) {
    if (kind === "omitted") return el("p.omitted", say("conversation.omitted", { n: last - first + 1 }), " ", attempt.whole());
    const isWanted = ({ number, parts }) => (attempt === asked && query.has("turn") ? query.get("turn") === String(number) : parts.some(isFound));
    const list = el("ol.turns", turns.map((turn) => el(`li.${turn.speaker}`, isWanted(turn) ? { "aria-current": "true", tabindex: -1 } : {},
      el("p", el("a", { href: address([attempt], { turn: turn.number }) }, String(turn.number)), " ", say(`conversation.speaker.${turn.speaker}`),
        turn.name && [" ", el("code", { translate: "no" }, turn.name)]),
      turn.parts.length ? turn.parts.map((part) => drawPart(attempt, part)) : el("em", say("card.blank")))));
    if (kind === "shown") return list;
    return el("details.run", turns.some(isWanted) ? { open: "" } : {}, el("summary", say("conversation.folded", { first, last })), list);
  }

  // The address names a model, and perhaps which of its attempts.
  function named(side) {
    const [id, number] = ["first", "attempt"].map((name) => query.getAll(name)[side]);
    const ofModel = attempts.filter(({ model }) => index.models[model].id === id);
    return ofModel.find(({ place }) => String(place + 1) === number)
      ?? ofModel.find(({ json }) => sought && sitegen.conversationTexts(json).some(matches))
      ?? ofModel.find(({ shown }) => shown) ?? ofModel[0];
  }

  const asked = named(0) ?? attempts.find(({ shown }) => shown) ?? attempts[0];
  const chosen = [asked, named(1)];
  const panes = ["read", "beside"].slice(0, attempts.length).map((purpose, side) => {
    const offered = side ? [...attempts].sort((a, b) => b.passed - a.passed) : attempts;
    const select = el("select", { id: purpose },
      side > 0 && option("", say("conversation.nothing")), offered.map((attempt) => option(attempts.indexOf(attempt), attempt.label)));
    select.addEventListener("change", () => choose(side, attempts[select.value]));
    return { select, choice: el("div", el("label", { for: purpose }, say(`conversation.${purpose}`)), select), node: el("div", { tabindex: -1 }) };
  });

  function draw(side) {
    const [{ select, node }, attempt] = [panes[side], chosen[side]];
    const thread = attempt && JSON.parse(attempt.json);
    select.value = attempt ? attempts.indexOf(attempt) : "";
    node.hidden = !attempt;
    const across = el("button.button", { type: "button" }, say("conversation.other")); // for where they are stacked
    across.addEventListener("click", () => goTo(panes[1 - side].node));
    fill(node, attempt && [el("div.whose", el("h3", attempt.label), across), attempt.reason(), el("div.conversation",
      el("p.about", el("b", say("conversation.count", { n: thread.turns }))), thread.runs.map((run) => drawRun(attempt, run)))]);
  }

  function choose(side, attempt) {
    chosen[side] = attempt;
    draw(side);
    const { first, attempt: _, turn, ...from } = Object.fromEntries(query);
    try {
      history.replaceState(history.state, "", address(chosen.filter(Boolean), from));
    } catch {} // some browsers keep no history for files on disk
  }

  panes.forEach((_, side) => draw(side));
  const heading = el("h2", { id: "conversations", tabindex: -1 }, say("conversation.title"));
  const goTo = (node) => {
    node.scrollIntoView();
    node.focus({ preventScroll: true });
  };

  return {
    nodes: [heading, el("div.filters.choose", panes.map(({ choice }) => choice)), el("div.readings", panes.map(({ node }) => node)),
      el("p.note", say("conversation.note"))],
    // Once the page is in view.
    arrive() {
      const turn = panes[0].node.querySelector("[aria-current]");
      if (query.has("attempt") || turn) goTo(turn ?? heading);
    },
    // For a model's card: its last calls, and the way to the rest.
    summary(model, place) {
      const attempt = attempts.find((other) => other.model === model && other.place === place);
      const { turns, last_calls: calls } = JSON.parse(attempt.json);
      const link = el("a", { href: address([attempt]) }, say("conversation.open", { n: turns }));
      link.addEventListener("click", (event) => {
        if (!sitegen.isPlainClick(event)) return;
        event.preventDefault();
        choose(0, attempt);
        goTo(heading);
      });
      return {
        calls: calls.length > 0 && el("ol.last-calls", { translate: "no" }, calls.map(([name, given]) => el("li", el("b", name), " ", given))),
        link: el("p.actions", link),
      };
    },
  };
};
