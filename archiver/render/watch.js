// Watching and scrolling a page. tab.py calls these functions.

let changedAt = performance.now();
const stir = () => (changedAt = performance.now());
// Attributes are left out, because animations change them for ever.
const CHANGES = { subtree: true, childList: true, characterData: true };
const observer = new MutationObserver(stir);
observer.observe(document, CHANGES);
document.addEventListener("readystatechange", stir);

function* elementsIn(root) {
  for (const element of root.querySelectorAll("*")) {
    yield element;
    if (element.shadowRoot) yield* elementsIn(element.shadowRoot);
  }
}

function secondsStill() {
  for (const { shadowRoot } of elementsIn(document)) if (shadowRoot) observer.observe(shadowRoot, CHANGES);
  return document.readyState === "loading" ? 0 : (performance.now() - changedAt) / 1000;
}

// Observers of visibility are told after a frame is drawn.
function twoFrames() {
  return new Promise((done) => {
    requestAnimationFrame(() => requestAnimationFrame(done));
    setTimeout(done, 500);
  });
}

// Applications often keep the window still and scroll a pane.
function isPane(element) {
  return (
    element.clientHeight > innerHeight / 4 &&
    element.scrollHeight > element.clientHeight &&
    /auto|scroll/.test(getComputedStyle(element).overflowY)
  );
}

const scrolled = new Set();

async function scrollOn() {
  let hasMoved = false;
  for (const pane of new Set([document.scrollingElement, ...[...elementsIn(document)].filter(isPane)])) {
    if (!pane) continue;
    const before = pane.scrollTop;
    pane.scrollBy({ top: Math.min(pane.clientHeight, innerHeight), behavior: "instant" });
    if (pane.scrollTop > before) {
      scrolled.add(pane);
      hasMoved = true;
    }
  }
  if (hasMoved) {
    await twoFrames();
    stir();
  }
  return hasMoved;
}

async function scrollBack() {
  for (const pane of scrolled) pane.scrollTo({ top: 0, behavior: "instant" });
  if (scrolled.size) await twoFrames();
}

const fragmentRoutes = new Map(); // whether each has been shown

function nextFragmentRoute() {
  fragmentRoutes.set(location.hash || "#/", true);
  for (const link of elementsIn(document)) {
    const isHere = link instanceof HTMLAnchorElement && link.href.split("#")[0] === location.href.split("#")[0];
    if (isHere && /^#[!/]./.test(link.hash) && !fragmentRoutes.has(link.hash)) fragmentRoutes.set(link.hash, false);
  }
  const next = [...fragmentRoutes].find(([hash, isShown]) => !isShown && !/(log|sign)[-_]?(out|off)/i.test(hash));
  if (!next) return false;
  fragmentRoutes.set(next[0], true);
  location.hash = next[0];
  stir();
  return true;
}
