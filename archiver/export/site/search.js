// Shows Pagefind's results for the `s` in the page's address. The site's text only ever becomes text nodes.
const AT_ONCE = 10;
const [field, status, list, more] = ["words", "status", "results", "more"].map((name) =>
  document.getElementById(`archiver-${name}`),
);

function element(name, ...children) {
  const made = document.createElement(name);
  made.append(...children);
  return made;
}

// An excerpt is escaped text with <mark> around the words that were found.
function excerpt(markup) {
  const decoder = document.createElement("textarea");
  return markup.split(/<\/?mark>/).map((piece, index) => {
    decoder.innerHTML = piece.replaceAll("<", "&lt;");
    return index % 2 ? element("mark", decoder.value) : decoder.value;
  });
}

async function showNext(waiting) {
  more.style.display = "none";
  for (const result of await Promise.all(waiting.splice(0, AT_ONCE).map((found) => found.data()))) {
    const link = element("a", result.meta.title);
    link.href = result.meta.address;
    const heading = element("h2", link);
    heading.style.cssText = "font-size:1.25em;margin:1.25em 0 .25em";
    const text = element("p", ...excerpt(result.excerpt));
    text.style.margin = "0 0 1em";
    list.append(heading, text);
  }
  more.style.display = waiting.length ? "" : "none";
}

function fail(error) {
  status.textContent = "The search index could not be loaded.";
  console.error(error);
}

async function search(words) {
  status.textContent = "Searching\u2026";
  const pagefind = await import("./pagefind/pagefind.js");
  await pagefind.options({ basePath: new URL("./pagefind/", import.meta.url).pathname });
  const { results } = await pagefind.search(words);
  const total = results.length;
  more.onclick = () => showNext(results).catch(fail);
  await showNext(results);
  status.textContent = `${total || "No"} result${total === 1 ? "" : "s"} for \u201c${words}\u201d`;
}

field.value = (new URLSearchParams(location.search).get("s") ?? "").trim();
if (field.value) search(field.value).catch(fail);
