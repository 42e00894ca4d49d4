"use strict";
document.body.classList.add("scripted");

function element(tag, properties) {
  return Object.assign(document.createElement(tag), properties);
}

// Sorting. A third click restores the order. Rows stay under their group's title, and missing values stay last.
function sortValue(cell) {
  const order = cell.dataset.order;
  if (order === undefined) return cell.textContent.trim() || null;
  return order === "" ? null : Number(order);
}

function compare(one, two, sign) {
  if (one === null || two === null) return (one === null) - (two === null);
  if (typeof one === "number" && typeof two === "number") return sign * (one - two);
  return sign * String(one).localeCompare(String(two), "en", { numeric: true });
}

function makeSortable(table) {
  const headers = [...table.tHead.lastElementChild.cells];
  const groups = [...table.tBodies].map((body) => [body, [...body.rows].filter((row) => !row.matches(".title"))]);
  const pooled = table.querySelector(".title") ? groups : [[groups[0][0], groups.flatMap(([, rows]) => rows)]];
  headers.forEach((header, column) => {
    const button = element("button", { type: "button", title: "Sort by this column" });
    button.append(...header.childNodes);
    header.append(button);
    const highFirst = header.matches(".number") && !header.textContent.includes("↓");
    const cycle = highFirst ? ["descending", "ascending"] : ["ascending", "descending"];
    header.addEventListener("click", () => {
      const next = cycle[cycle.indexOf(header.getAttribute("aria-sort")) + 1];
      headers.forEach((each) => each.removeAttribute("aria-sort"));
      if (!next) return groups.forEach(([body, rows]) => body.append(...rows));
      header.setAttribute("aria-sort", next);
      const sign = next === "ascending" ? 1 : -1;
      const byColumn = (one, two) => compare(sortValue(one.cells[column]), sortValue(two.cells[column]), sign);
      pooled.forEach(([body, rows]) => body.append(...[...rows].sort(byColumn)));
    });
  });
}
document.querySelectorAll("table.sortable").forEach(makeSortable);

// A click on a number shows its key.
function copyButton(label, text, code) {
  const button = element("button", { type: "button", textContent: label });
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(text);
      button.textContent = "Copied";
    } catch {
      code.textContent = text;
      getSelection().selectAllChildren(code);
      button.textContent = document.execCommand("copy") ? "Copied" : "Selected";
    }
  });
  return button;
}

function showKey(number) {
  const key = number.dataset.key;
  const card = element("div", { className: "card", role: "dialog", ariaLabel: "The key of this number" });
  const code = element("code", { textContent: key });
  card.append(code, copyButton("Copy key", key, code), copyButton("Copy \\result", "\\result{" + key + "}", code));
  card.style.left = "0";
  document.body.append(card);
  const box = number.getBoundingClientRect();
  const left = Math.min(box.left, document.documentElement.clientWidth - card.offsetWidth - 8);
  card.style.left = Math.max(left, 8) + scrollX + "px";
  card.style.top = box.bottom + scrollY + 4 + "px";
  card.querySelector("button").focus({ preventScroll: true });
}

document.addEventListener("click", (event) => {
  if (event.target.closest(".card")) return;
  document.querySelector(".card")?.remove();
  const number = event.target.closest(".n");
  if (number && getSelection().isCollapsed) showKey(number);
  event.target.closest("nav a")?.closest("details")?.removeAttribute("open");
});
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") document.querySelector(".card")?.remove();
});

// The contents mark the section being read.
const entries = [...document.querySelectorAll("nav .beside a")];
function markCurrent() {
  const passed = entries.filter((entry) => document.getElementById(entry.hash.slice(1))?.getBoundingClientRect().top < 120);
  entries.forEach((entry) => (entry.ariaCurrent = entry === passed.at(-1) ? "location" : null));
}
addEventListener("scroll", markCurrent, { passive: true });
markCurrent();
