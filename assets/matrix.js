// The matrix's view is kept in the address, and the arrow keys move between its links.
"use strict";

(() => {
  const STEPS = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };
  const table = document.querySelector(".matrix-figure .matrix");

  const views = [...document.querySelectorAll(".views input")];
  for (const view of views) {
    view.addEventListener("change", () => {
      const address = new URL(location);
      address.searchParams.set("view", view.value);
      address.hash = "matrix";
      history.replaceState(null, "", address);
    });
  }
  onAddress((asked) => {
    const chosen = views.find((view) => view.value === asked.get("view")) ?? views.find((view) => view.defaultChecked);
    if (chosen) chosen.checked = true;
  });

  // There may be thousands, so the Tab key stops only at the frame.
  for (const link of table.querySelectorAll("a")) link.tabIndex = -1;
  table.parentNode.addEventListener("keydown", (event) => {
    if (!(event.key in STEPS) || event.altKey || event.metaKey) return;
    event.preventDefault();
    const from = event.target.closest("td, th");
    if (!from) return table.tBodies[0].querySelector("a").focus();
    const [down, across] = STEPS[event.key];
    for (let cell = from; cell; ) {
      cell = table.rows[cell.parentNode.rowIndex + down]?.cells[cell.cellIndex + across];
      const link = cell?.querySelector("a");
      if (link?.offsetParent) return link.focus();
    }
  });
})();
