// The overview's table of models by benchmarks shows the models that the leaderboard's filters leave.
"use strict";

{
  const [board, grid] = document.querySelectorAll(".board-view, .benchmark-grid");
  const pageOf = (row) => row.querySelector("th a").href;

  function follow() {
    const hidden = new Set([...board.querySelectorAll("tbody tr[hidden]")].map(pageOf));
    for (const row of grid.querySelectorAll("tbody tr")) row.hidden = hidden.has(pageOf(row));
    grid.classList.toggle("filtered", board.classList.contains("filtered"));
  }

  new MutationObserver(follow).observe(board, { subtree: true, attributeFilter: ["hidden", "class"] });
  follow();
  // Sorted, the best rows may be among the folded ones.
  grid.querySelector("thead").addEventListener("click", () => grid.querySelector(".rest")?.setAttribute("open", ""));
}
