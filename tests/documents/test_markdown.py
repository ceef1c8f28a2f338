from html import escape

import pytest
import turbohtml
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from archiver.documents.markdown import to_markdown

RENDERER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
SYNTAX = (
    *(
        "{{< x >}}",
        "{{% y %}}",
        "{{ z }}",
        "{% raw %}",
        "{",
        "%",
        "{: .c}",
        "<script>x</script>",
        "<!--more-->",
    ),
    *(
        "&amp;",
        "# ",
        "*",
        "_",
        "`",
        "```",
        "~~",
        "|",
        "$$",
        ": ",
        "^",
        "---",
        "1. ",
        "> ",
        "[a](b)",
        "[a]: b",
    ),
    *("![", "\\", " ", "\n\n", "word"),
)
PLACES = (
    *("<p>%s</p>", "<h2>%s</h2>", "<ul><li>a %s</li></ul>", "<blockquote>%s</blockquote>", "<pre>a%s</pre>"),
    *(
        "<p><code>a%s</code></p>",
        "<p><video src=/v>%s</video></p>",
        "<p><iframe src=/f></iframe><code>a%s</code>",
    ),
    *("<table><tr><th>a<tr><td><code>a%s</code></table>", "<table><tr><td colspan=2>%s</table>"),
)


def converted(markup, fragments=()):
    return to_markdown(markup, lambda url: None if "gone" in url else url, fragments)


def letters(markup):
    return "".join(turbohtml.parse(markup).text.split())


@settings(max_examples=150)
@given(st.sampled_from(PLACES), st.lists(st.sampled_from(SYNTAX), min_size=1, max_size=4))
def test_text_stays_text(place, pieces):
    markup = place % escape("".join(pieces))
    markdown = converted(markup)
    assert [tag for tag in ("{{", "{%", "<!--more-->") if tag in markdown] == []
    assert letters(RENDERER.render(markdown)) == letters(markup)


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<p>a | b {: .c} $$x$$<br>: d</p>", "a &#124; b &#123;: .c} &#36;$x&#36;$  \n&#58; d"),
        ("<pre>if (a) {\n  ^ $$ \\< }</pre>", "```\nif (a) {\n  ^ $$ \\< }\n```"),
        ('<pre><code class="x language-c{a=b}">a</code></pre>', "```c\na\n```"),
        ("<pre><b>{</b><b>{</b> a }}</pre>", "<pre><code>&#123;&#123; a }}</code></pre>"),
        ('<a href="/a b/{{x}}(1)">a</a>', "[a](/a%20b/%7B%7Bx%7D%7D%281%29)"),
        ('<a href="java\nscript:x()">a</a> <a href="/gone">b</a>', "a b"),
        ('<img src="/a.png" alt="{{< x >}}\n\n# a">', "![&#123;&#123;< x >}} # a](/a.png)"),
        (
            '<iframe src="/f" onload="x()" srcdoc="a" width="9">b</iframe>',
            '<iframe src="/f" width="9"></iframe>',
        ),
        (
            '<audio controls>\n\n<source src="/a.wav"></audio>',
            '<audio controls=""> <source src="/a.wav"></audio>',
        ),
        ("<p>m<sup>2</sup></p>", "m<sup>2</sup>"),
        ("<table><tr><td><h2>a</h2><p>b</p></td><td>c</td></tr></table>", "## a\n\nb\n\nc"),
        ("<p>\ufdd00\ufdd1a</p>", "0a"),
    ],
)
def test_what_is_written(markup, expected):
    assert converted(markup) == expected


def test_only_the_ids_that_links_name_leave_anchors():
    assert converted('<h2 id="a">A</h2><p id="b">B</p>', {"a"}) == '## <a id="a"></a>A\n\nB'
