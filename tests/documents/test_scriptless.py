import pytest

from archiver.documents import Document, Edits, rewrite
from archiver.documents.outlines import are_alike, outline, tree_of
from archiver.documents.scriptless import Scriptless, without_scripts


def post(number, text="<p>Words</p>"):
    return (
        f'<body class="post"><header><nav></nav></header><main><article class="post-{number}">{text}'
        f'</article></main><script src="/js/app-{number}f3.js"></script>'
    )


LISTING = '<body class="list"><header><nav></nav></header><div class="grid"><section></section></div>'


def test_pages_of_a_template_are_alike_whatever_their_prose_and_build():
    one, other = post(1), post(22, "<h2>Other</h2><ul><li>words</ul><table></table>")
    assert outline(tree_of(one)) == outline(tree_of(other))
    assert not are_alike(outline(tree_of(one)), outline(tree_of(LISTING)))


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ('a<script>b("</p>")</script>c<script type=module src=d.js></script>', "ac"),
        ('<link rel="modulepreload" href="a.js"><link rel=preload as=script href=b.js>c', "c"),
        ('<script type="application/ld+json">{}</script>', None),
        ('<noscript><img src="a.png"></noscript>', '<img src="a.png">'),
        ('<noscript><img src="https://b.org/pixel"></noscript>', None),
        ("<noscript>Turn scripts on</noscript>", None),
    ],
)
def test_code_goes_and_its_stand_ins_show(markup, expected):
    assert without_scripts(markup, is_xml=False) == (expected or markup)


def test_only_the_covered_pages_lose_their_scripts():
    saved = Scriptless(frozenset({outline(tree_of(post(1)))}), frozenset({"http://a.org/named"})).to_save()
    edits = Edits(scriptless=Scriptless.from_saved(saved))

    def has_scripts(path, markup):
        return b"<script" in rewrite(
            Document(markup.encode(), f"http://a.org/{path}", "text/html"), lambda _: None, edits
        )

    assert not has_scripts("new-post", post(7))
    assert not has_scripts("named", f"{LISTING}<script>a()</script>")
    assert has_scripts("other", f"{LISTING}<script>a()</script>")
