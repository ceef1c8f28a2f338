// Makes paths from the top of the host lead into the copy, where the copy is not at the top of a host.
// `up` leads from this document to the top of the copy. `stem` is the start of a script file's own name.
(function (up, stem) {
  if (typeof location == "undefined") return;
  var own = stem == null ? location.href : ownAddress();
  var top = own ? new URL(up, own).pathname : "/";
  var isFile = location.protocol == "file:";

  // A module or a worker has no current script. Code that was fetched and then run has no address at all.
  function ownAddress() {
    var script = self.document && document.currentScript;
    if (script) return script.src;
    var frame = /((?:https?|file):\S+):\d+:\d+/.exec(new Error().stack);
    return frame && frame[1].split("?")[0].split("/").pop().startsWith(stem) && frame[1];
  }

  function inCopy(address, isPage) {
    var url;
    try {
      url = new URL(address, location.href);
    } catch (error) {
      return address;
    }
    if (url.protocol != location.protocol || url.host != location.host) return address;
    // On Windows a rooted path keeps the drive letter.
    var path = url.pathname.replace(isFile ? /^\/(\w:\/)?/ : /^\//, "");
    if (url.pathname.startsWith(top)) return address;
    url.pathname = top + path;
    if (isFile && isPage && !/\.\w+$/.test(path)) url.pathname = url.pathname.replace(/\/?$/, "/index.html");
    return url.href;
  }

  // Strings in the site's code are passed through this. A path stays a path, and a full URL stays one.
  if (!self.archiverPath || top != "/") {
    self.archiverPath = function (path, isFull) {
      var address = top == "/" ? path || "/" : inCopy(path || "/", !isFull);
      if (isFull) return new URL(address, location.href).href.replace(path ? /$/ : /\/$/, "");
      return address == path ? path : address.replace(/^\w+:\/\/[^\/]*/, "");
    };
  }
  if (top == "/" || self.archiverRooted) return;
  self.archiverRooted = true;

  function one(address) {
    return inCopy(address);
  }
  function page(address) {
    return inCopy(address, true);
  }
  function list(text) {
    return String(text).replace(/(^\s*|,\s*)(\/\S*[^\s,])/g, (all, start, path) => start + one(path));
  }
  function css(text) {
    return String(text).replace(/(url\(\s*(?:["']|&quot;)?)(\/[^"')&]*)/gi, (all, start, path) => start + one(path));
  }
  function attribute(name, value, isLink) {
    if (/^(src|href|poster|data|xlink:href)$/i.test(name)) return inCopy(value, isLink);
    return /^srcset$/i.test(name) ? list(value) : /^style$/i.test(name) ? css(value) : value;
  }
  // Only tags are changed, so that a page's text stays as it is.
  function markup(text) {
    if (typeof text != "string") return text;
    return text.replace(/<([a-z][\w-]*)\s[^<>]*/gi, (tag, kind) =>
      tag.replace(/(\s([\w:-]+)\s*=\s*)(?:(["'])(.*?)\3|(\S+))/g, (all, start, name, quote, quoted, bare) =>
        start + (quote || "") + attribute(name, quote ? quoted : bare, /^a(rea)?$|frame/i.test(kind)) + (quote || "")));
  }

  function method(owner, name, position, change) {
    var original = owner && owner[name];
    if (!original) return;
    owner[name] = new Proxy(original, {
      apply: (target, that, values) => Reflect.apply(target, that, changed(values, that)),
      construct: (target, values, made) => Reflect.construct(target, changed(values), made),
    });
    function changed(values, that) {
      if (values[position] != null) values[position] = change(values[position], values[0], that);
      return values;
    }
  }
  function property(kind, name, change) {
    var known = self[kind] && Object.getOwnPropertyDescriptor(self[kind].prototype, name);
    if (!known) return;
    method(known, "set", 0, change);
    Object.defineProperty(self[kind].prototype, name, known);
  }

  method(self, "fetch", 0, (asked) => (asked instanceof Request ? asked : one(asked)));
  method(self.XMLHttpRequest && XMLHttpRequest.prototype, "open", 1, one);
  ["Request", "Worker", "Audio", "importScripts"].forEach((name) => method(self, name, 0, one));
  if (!self.document) return;

  method(self, "open", 0, page);
  method(document, "write", 0, markup);
  method(document, "writeln", 0, markup);
  method(Element.prototype, "insertAdjacentHTML", 1, markup);
  method(Element.prototype, "setAttribute", 1, (value, name, element) =>
    attribute(name, value, /^a(rea)?$|frame/i.test(element.tagName)));
  method(Range.prototype, "createContextualFragment", 0, markup);
  method(DOMParser.prototype, "parseFromString", 0, markup);
  method(CSSStyleSheet.prototype, "insertRule", 0, css);
  ["Element", "ShadowRoot"].forEach((kind) => property(kind, "innerHTML", markup));
  property("Element", "outerHTML", markup);
  ["Image", "Script", "Media", "Source", "Track", "Embed"].forEach((kind) => property(`HTML${kind}Element`, "src", one));
  ["Image", "Source"].forEach((kind) => property(`HTML${kind}Element`, "srcset", list));
  property("HTMLVideoElement", "poster", one);
  property("HTMLLinkElement", "href", one);
  property("HTMLAnchorElement", "href", page);
  property("HTMLIFrameElement", "src", page);

  // Styles have no setter to take over. They are mended before the browser next draws the page.
  new MutationObserver((changes) => changes.forEach((change) => {
    var element = change.target, style = element.getAttribute && element.getAttribute("style");
    if (style && css(style) != style) element.setAttribute("style", style);
    [element, ...change.addedNodes].forEach((node) => {
      if (node.localName == "style" && css(node.textContent) != node.textContent) node.textContent = css(node.textContent);
    });
  })).observe(document, { subtree: true, childList: true, attributeFilter: ["style"] });

  // Nor has `location`, but a browser may announce where it is about to go.
  if (self.navigation && navigation.addEventListener) {
    navigation.addEventListener("navigate", (event) => {
      var url = event.destination.url;
      if (event.destination.sameDocument || !event.cancelable || event.formData || page(url) == url) return;
      event.preventDefault();
      location.assign(page(url));
    });
  }
})
