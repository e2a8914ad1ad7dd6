/**
 * A cell's ratio, or else its text. A cell with neither sorts last both ways.
 * @param {HTMLTableRowElement} row
 * @param {number} column
 * @returns {number | string}
 */
function valueOf(row, column) {
  const cell = row.cells[column];
  return "ratio" in cell.dataset ? Number(cell.dataset.ratio) : (cell.querySelector("code") ?? cell).textContent;
}

for (const title of document.querySelectorAll(".sortable > thead th")) {
  title.querySelector("button").addEventListener("click", () => {
    const isText = title.classList.contains("left");
    const isAscending = title.ariaSort ? title.ariaSort === "descending" : isText;
    for (const other of title.parentElement.children) other.ariaSort = null;
    title.ariaSort = isAscending ? "ascending" : "descending";
    const body = title.closest("table").tBodies[0];
    const rows = [...body.rows].map((row) => ({ row, value: valueOf(row, title.cellIndex) }));
    const sorted = rows.filter(({ value }) => isText || typeof value === "number");
    sorted.sort((a, b) => ((a.value > b.value) - (a.value < b.value)) * (isAscending ? 1 : -1));
    body.prepend(...sorted.map(({ row }) => row));
  });
}
