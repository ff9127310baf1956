// Draws what render/inlays.py found, as the macro `inlay` of macros/card.html does.
"use strict";

sitegen.inlays = ({ el, say }) => {
  const KINDS = {
    formula({ value }, typed) {
      const node = el("span.typeset", typed.length > 40 ? { tabindex: 0 } : {}, el("code", typed));
      node.insertAdjacentHTML("afterbegin", value); // made by the build, which escapes the text in it
      return node;
    },
    picture({ value }) {
      const [n, path, width, height] = value.split(" ");
      if (!width) return el("span.picture.absent", say(`card.picture.${path}`));
      const [src, alt] = [sitegen.address(path), say(`card.picture.${n === "-" ? "alone" : "numbered"}`, { n })];
      const link = el("a", { href: src, style: `--width:${width};--height:${height}` }, el("img", { loading: "lazy", src, width, height, alt }));
      return el("span.picture", link, n !== "-" && say("card.picture.caption", { n }));
    },
    drawing: (_, typed) => el("details.drawing", el("summary", say("card.drawing")), el("div.drawn", { tabindex: 0 }, typed)),
  };

  // The nodes for a range of the text. An inlay goes with the range in which it starts.
  function inlaid(text, inlays = [], low = 0, high = text.length, plain = (left, right) => text.slice(left, right)) {
    const nodes = [];
    let at = low;
    for (const inlay of inlays) {
      if (inlay.start >= high && high < text.length) break;
      if (inlay.start >= low) nodes.push(plain(at, inlay.start), KINDS[inlay.kind](inlay, text.slice(inlay.start, inlay.end)));
      at = Math.max(at, inlay.end);
    }
    return [nodes, at < high && plain(at, high)];
  }

  // The ends of the inlay that a cut would break, or else the cut twice.
  const around = (inlays = [], at) => inlays.map(({ start, end }) => [start, end]).find(([start, end]) => start < at && at < end) ?? [at, at];

  // The text with letters for its formulas and drawings, whose lines are not to be taken for code.
  const masked = (text, inlays = []) => inlays.filter(({ kind }) => kind === "formula" || kind === "drawing")
    .reduce((made, { start, end }) => made.slice(0, start) + "x".repeat(end - start) + made.slice(end), text);

  // It switches the formulas of the element that holds it.
  const sourceSwitch = () => el("label.as-typed", el("input", { type: "checkbox" }), " ", say("card.as_typed"));

  // As in render/inlays.py, a picture that a fold would hide follows the text instead.
  const outOfFold = (inlays, low, high, length) => inlays
    ?.map((inlay) => (inlay.kind === "picture" && low <= inlay.start && inlay.start < high ? { ...inlay, start: length, end: length } : inlay))
    .sort((a, b) => a.start - b.start);

  return { outOfFold, inlaid, around, masked, sourceSwitch };
};
