// Writing a page down as it looks, without scripts. The live page is left as it is.

const HTML = "http://www.w3.org/1999/xhtml";
const VOID = /^(area|br|col|embed|hr|img|input|link|meta|param|source|track|wbr)$/;
const RAW_TEXT = /^(xmp|noembed|noframes|plaintext)$/;
const EATS_A_NEWLINE = /^(pre|listing|textarea)$/;
const LEFT_OUT = [
  "script:not([type='application/ld+json'])",
  "noscript",
  "base",
  "meta[charset]",
  "meta[http-equiv='content-type' i]",
  "meta[http-equiv='content-security-policy' i]",
  "link[rel~=modulepreload]",
  "link[rel~=preload]:not([rel~=stylesheet])",
  "link[rel~=prefetch]",
].join();
const FORWARDING_PAGE_TEXT = 200;

const escaped = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
const quoted = (text) => `"${text.replaceAll("&", "&amp;").replaceAll('"', "&quot;")}"`;
const rulesOf = (sheet) => [...sheet.cssRules].map((rule) => rule.cssText);
// No custom element is defined without scripts, and pages hide those that are not.
const safeCss = (css) => css.replace(/<\/(?=style)/gi, "<\\/").replace(/:defined\b/g, ":is(*)");

// Libraries add rules through the object model, which leaves the element's text as it was.
function cssOf(style) {
  if (!style.sheet) return style.textContent;
  const asWritten = new CSSStyleSheet();
  asWritten.replaceSync(style.textContent);
  const rules = rulesOf(style.sheet);
  const isUntouched = rules.filter((rule) => !rule.startsWith("@import")).join() === rulesOf(asWritten).join();
  return isUntouched ? style.textContent : rules.join("\n");
}

function adoptedStyles(root) {
  return [...root.adoptedStyleSheets].map((sheet) => `<style>${safeCss(rulesOf(sheet).join("\n"))}</style>`).join("");
}

function pictureOf(element) {
  try {
    if (element.localName === "canvas") return element.toDataURL();
    const canvas = Object.assign(document.createElement("canvas"), {
      width: element.naturalWidth,
      height: element.naturalHeight,
    });
    canvas.getContext("2d").drawImage(element, 0, 0);
    return canvas.toDataURL();
  } catch {
    return ""; // it holds pixels of another origin
  }
}

function attributesOf(element, writer) {
  const found = new Map();
  for (const { name, value } of element.attributes) {
    const isCode = (name.startsWith("on") && name in element) || /^\s*javascript:/i.test(value);
    if (!isCode && name !== "nonce") found.set(name, value);
  }
  const toggle = (name, isOn) => (isOn ? found.set(name, "") : found.delete(name));
  switch (element.localName) {
    case "input":
      if (/checkbox|radio/.test(element.type)) toggle("checked", element.checked);
      else if (element.value && !/password|file/.test(element.type)) found.set("value", element.value);
      break;
    case "option":
      toggle("selected", element.selected);
      break;
    case "img":
      if (element.src?.startsWith("blob:")) found.set("src", pictureOf(element));
      break;
    case "canvas":
      found.set("style", `${found.get("style") ?? ""};background:url(${pictureOf(element)}) 0 0/100% 100%`);
      break;
    case "iframe":
      // A frame with an address is a page of its own.
      if (element.contentDocument?.URL.startsWith("about:") && !/^http/.test(element.src)) {
        found.set("srcdoc", writer.document(element.contentDocument, ""));
      }
  }
  return [...found].map(([name, value]) => ` ${name}=${quoted(value)}`).join("");
}

class Writer {
  text = [];
  hasShadowRoots = false;

  document(page, headStart) {
    this.headStart = headStart;
    const doctype = page.doctype ? new XMLSerializer().serializeToString(page.doctype) : "";
    return doctype + (page.documentElement ? this.node(page.documentElement) : "");
  }

  children(parent) {
    return [...parent.childNodes].map((child) => this.node(child)).join("");
  }

  node(node) {
    if (node.nodeType === Node.TEXT_NODE || node.nodeType === Node.CDATA_SECTION_NODE) {
      this.text.push(node.data);
      return escaped(node.data);
    }
    if (node.nodeType !== Node.ELEMENT_NODE || node.matches(LEFT_OUT)) return "";
    const name = node.localName;
    const isHtml = node.namespaceURI === HTML;
    const start = `<${name}${attributesOf(node, this)}>`;
    if (isHtml && VOID.test(name)) return start;
    const content = this.content(node, name, isHtml);
    const newline = isHtml && EATS_A_NEWLINE.test(name) && content.startsWith("\n") ? "\n" : "";
    return `${start}${newline}${content}</${name}>`;
  }

  content(element, name, isHtml) {
    if (name === "style") return isHtml ? safeCss(cssOf(element)) : escaped(cssOf(element));
    if (name === "script") return element.textContent.replaceAll("<", "\\u003c");
    if (!isHtml) return this.children(element);
    if (name === "iframe" || name === "template") return ""; // only a script would show a template
    if (name === "textarea") return escaped(element.value);
    if (RAW_TEXT.test(name)) return element.textContent;
    if (name === "head") return `<meta charset="utf-8">${this.headStart}${this.children(element)}`;
    let content = "";
    if (element.shadowRoot) {
      this.hasShadowRoots = true;
      const inner = this.children(element.shadowRoot) + adoptedStyles(element.shadowRoot);
      content = `<template shadowrootmode="open">${inner}</template>`;
    }
    content += this.children(element);
    if (getComputedStyle(element).display !== "inline") this.text.push(" ");
    return name === "body" ? content + adoptedStyles(element.ownerDocument) : content;
  }
}

// `departure` is where the page tried to send its tab.
function snapshot(url, departure, mostCharacters) {
  const base = document.baseURI.split("#")[0];
  let headStart = base === url ? "" : `<base href=${quoted(base)}>`;
  const onlyForwards = departure && (document.body?.innerText.trim().length ?? 0) < FORWARDING_PAGE_TEXT;
  if (onlyForwards && !document.querySelector("meta[http-equiv=refresh i]")) {
    headStart += `<meta http-equiv="refresh" content=${quoted(`0; url=${departure}`)}>`;
  }
  const writer = new Writer();
  const markup = writer.document(document, headStart);
  if (markup.length > mostCharacters) return null;
  const text = writer.text.join("");
  return { markup: markup.toWellFormed(), text: text.toWellFormed(), hasShadowRoots: writer.hasShadowRoots };
}
