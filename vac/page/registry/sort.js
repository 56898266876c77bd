// A cell sorts by its data-value, or else by its text. Cells with no value go last in either direction.
const words = new Intl.Collator(undefined, { numeric: true });
for (const table of document.querySelectorAll("table.sortable")) {
  const headings = [...table.tHead.rows[0].cells];
  headings.forEach((heading, column) => {
    const numeric = heading.classList.contains("number");
    const button = document.createElement("button");
    button.append(...heading.childNodes);
    heading.append(button);
    button.addEventListener("click", () => {
      const before = heading.getAttribute("aria-sort");
      const descending = before ? before === "ascending" : numeric;
      headings.forEach((each) => each.removeAttribute("aria-sort"));
      heading.setAttribute("aria-sort", descending ? "descending" : "ascending");
      const rows = [...table.tBodies[0].rows].map((row) => {
        const cell = row.cells[column];
        return { row, value: cell.dataset.value ?? cell.textContent.trim() };
      });
      rows.sort(({ value: a }, { value: b }) => {
        if (a === "" || b === "") return (a === "") - (b === "");
        return (descending ? -1 : 1) * (numeric ? a - b : words.compare(a, b));
      });
      const sorted = document.createDocumentFragment();
      rows.forEach(({ row }) => sorted.append(row));
      table.tBodies[0].append(sorted);
    });
  });
}
