"""A form service on loopback, and a contact form that is built as plugins build theirs."""

from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qsl

from tests.lab.site import QuietServer, in_background

# Its scripts take over the click and the submission, and switch the browser's own checks off.
PLUGIN_FORM = """<div id="enquiry"><form id="f7" class="enquiry" method="post" action="#f7" target="frame">
<input type="hidden" name="_nonce" value="5f0c9e1a77">
<p><label for="a">Your name *</label><input id="a" name="item[1]" aria-required="true"></p>
<p><input type="email" name="item[2]" required></p>
<p style="position:absolute;left:-9999px"><input name="website" tabindex="-1" required></p>
<div style="display:none"><p><textarea name="message"></textarea></p>
<div class="g-recaptcha" data-sitekey="key"></div>
<button name="submit" class="disabled" disabled>Send</button></div>
</form></div>
<script>
const form = document.getElementById("f7");
const ask = (event) => { event.preventDefault(); fetch("/ajax", {method: "POST"}); };
form.noValidate = true;
form.addEventListener("submit", ask);
document.addEventListener("submit", ask);
form.querySelector("button").addEventListener("click", ask);
</script>"""


@contextmanager
def form_service() -> Iterator[tuple[str, list[dict[str, str]]]]:
    """The address to post to, and the messages that have arrived."""
    messages: list[dict[str, str]] = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            body = self.rfile.read(int(self.headers["Content-Length"])).decode()
            messages.append(dict(parse_qsl(body, keep_blank_values=True)))
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(b'<link rel="icon" href="data:,">Thank you')

        def log_message(self, *_: object) -> None:
            pass

    server = QuietServer(("127.0.0.1", 0), Handler)
    with in_background(server):
        yield f"http://127.0.0.1:{server.server_port}/f?id=1&v=2", messages
