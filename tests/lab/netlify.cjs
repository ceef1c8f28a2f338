// A stand-in for Netlify: its own parser and matcher judge the rules, and files are served as its docs describe.
const fs = require("node:fs");
const [modules, folder, port] = process.argv.slice(2);
const TYPES = { html: "text/html; charset=utf-8", js: "text/javascript", xml: "application/xml" };

function fileAt(path) {
  const name = folder + require("node:querystring").unescape(path).replace(/\/$/, "");
  const isFile = (file) => fs.statSync(file, { throwIfNoEntry: false })?.isFile();
  try {
    return [name, `${name}.html`, `${name}/index.html`].find(isFile);
  } catch {
    return undefined; // a name that no file can have
  }
}

async function main() {
  const { parseAllRedirects } = await import(`${modules}/@netlify/redirect-parser/lib/index.js`);
  const { redirects, errors } = await parseAllRedirects({ redirectsFiles: [`${folder}/_redirects`] });
  if (errors.length) throw errors[0];
  const rules = redirects.map(({ from, query, ...rule }) => ({ ...rule, origin: from, params: query }));
  const matcher = await require(`${modules}/netlify-redirector`).parseJSON(JSON.stringify(rules), {});

  function respond(request, response) {
    const [, path, query] = request.url.match(/([^?]*)\??(.*)/);
    const asked = { scheme: "http", host: "127.0.0.1", path, query, getHeader: () => "", getCookie: () => "" };
    const rule = matcher.match({ ...asked, headers: {}, cookieValues: {} });
    let file = fileAt(path);
    if (rule && (rule.force || !file)) {
      const passed = query && !rule.to.includes("?") ? `?${query}` : "";
      if (rule.status !== 200) return response.writeHead(rule.status, { Location: rule.to + passed }).end();
      file = fileAt(rule.to);
    }
    const sent = file || `${folder}/404.html`;
    response.writeHead(file ? 200 : 404, { "Content-Type": TYPES[sent.split(".").pop()] || "text/plain" });
    response.end(fs.readFileSync(sent));
  }
  require("node:http").createServer(respond).listen(port, "127.0.0.1", () => console.log("ready"));
}

main();
