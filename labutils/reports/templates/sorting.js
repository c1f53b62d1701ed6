const table = document.getElementById("students");
const headings = [...table.tHead.rows[0].cells];
const byText = new Intl.Collator(undefined, { numeric: true }).compare;

function sortBy(heading) {
  const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  const compare = heading.classList.contains("number") ? (a, b) => a - b : byText;
  const body = table.tBodies[0];
  const rows = [...body.rows].map((row) => [row.cells[heading.cellIndex].textContent.trim(), row]);
  // Blank cells go last either way.
  rows.sort(([a], [b]) => (a && b ? sign * compare(a, b) : !a - !b));
  body.replaceChildren();
  body.append(...rows.map(([, row]) => row));
  for (const other of headings) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
}

for (const heading of headings) {
  heading.querySelector("button")?.addEventListener("click", () => sortBy(heading));
}
