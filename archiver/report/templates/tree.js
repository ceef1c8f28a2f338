"use strict";
// A folder's rows are made when it is opened, a few at a time, so that a large site stays quick.
const ROWS_AT_ONCE = 200;
const ALL_OPEN_UP_TO = 40;

const list = document.getElementById("branches");
const pages = JSON.parse(document.getElementById("pages").textContent).map(([address, title, href]) => ({
  address,
  title,
  href,
}));
const byName = new Intl.Collator("en", { numeric: true }).compare;

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

function label(name, page) {
  const text = element(page?.href ? "a" : "span", "url", name);
  if (page?.href) text.href = list.dataset.mirror + page.href;
  return [text, element("bdi", "note", page?.title ?? "")];
}

// The pages below a prefix of `length` characters, by the next step of their address.
function steps(below, length) {
  const groups = new Map();
  for (const page of below) {
    const name = page.address.slice(length).match(/^(https?:\/\/|ftp:\/\/)?[^/?]*[/?]?/s)[0];
    if (!groups.has(name)) groups.set(name, []);
    groups.get(name).push(page);
  }
  const isFolder = (group) => group.length > 1;
  return [...groups].sort(([a, inA], [b, inB]) => isFolder(inB) - isFolder(inA) || byName(a, b));
}

function branch([name, group], length) {
  const own = group.find((page) => page.address.length === length + name.length);
  if (group.length === 1 || !name) {
    return group.map((page) => element("li", "", ...label(page.address.slice(length) || page.address, page)));
  }
  const [text, title] = label(name, own);
  const count = element("span", "count", group.length.toLocaleString("en"));
  const inside = element("ul", "");
  const folder = element("details", "", element("summary", "", text, count, title), inside);
  const fill = () => inside.firstChild || grow(inside, group.filter((page) => page !== own), length + name.length);
  folder.addEventListener("toggle", fill);
  folder.open = length === 0 || pages.length <= ALL_OPEN_UP_TO;
  if (folder.open) fill();
  return [element("li", "folder", folder)];
}

function grow(parent, below, length) {
  appendSome(parent, steps(below, length), (step) => branch(step, length));
}

function appendSome(parent, items, rowsOf) {
  parent.append(...items.slice(0, ROWS_AT_ONCE).flatMap(rowsOf));
  const rest = items.slice(ROWS_AT_ONCE);
  if (!rest.length) return;
  const button = element("button", "", `Show more (${rest.length.toLocaleString("en")} left)`);
  const row = parent.appendChild(element("li", "", button));
  button.addEventListener("click", () => {
    row.remove();
    appendSome(parent, rest, rowsOf);
  });
}

function show(filter) {
  const words = filter.toLowerCase().split(/\s+/).filter(Boolean);
  const status = document.getElementById("matches");
  list.replaceChildren();
  status.textContent = "";
  if (!words.length) return grow(list, pages, 0);
  const found = pages.filter((page) => {
    page.text ??= `${page.address} ${page.title}`.toLowerCase();
    return words.every((word) => page.text.includes(word));
  });
  status.textContent = `${found.length.toLocaleString("en")} of ${pages.length.toLocaleString("en")} pages`;
  appendSome(list, found, (page) => [element("li", "", ...label(page.address, page))]);
}

document.getElementById("filter").addEventListener("input", (event) => show(event.target.value));
show("");
