// On a phone, a wide table's cells are stacked, so each needs its column's name.
for (const table of document.querySelectorAll("article table")) {
  const [heads, ...rows] = table.rows;
  table.toggleAttribute("data-wide", heads.cells.length > 2);
  for (const cell of rows.flatMap((row) => [...row.cells])) cell.dataset.head = heads.cells[cell.cellIndex].textContent;
}
