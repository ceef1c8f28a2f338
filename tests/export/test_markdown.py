"""`export markdown` on one small site that has pages of WordPress and pages of no known software."""

import json
import shutil
import subprocess

import pytest
import turbohtml
import yaml

from archiver import Archive, FolderError, MissingFilesError, UsageError, cli
from tests.lab.needs import need_program
from tests.lab.site import Reply, link, moved, page, png, serving, svg

TITLE = 'a: "b" #c\\ \x85\u2028\x9f --- {{< x >}} {% y %} [z](/) <i> 🍕'
TEXT = "{{< ref nowhere >}} {{ site.time }} {% include x %} <script>a</script> *b* &amp;"
TOKEN = "Zk3q9XbT71"
WORDPRESS = '<meta name="generator" content="WordPress 6.1">'


def escaped(text):
    return text.replace("&", "&amp;").replace("<", "&lt;")


def of_wordpress(classes, title, content, around=""):
    return Reply(
        f'<html><head>{WORDPRESS}<title>{title} - Blog</title></head><body class="{classes}"><nav>Menu</nav>'
        f'<main><h1 class="entry-title">{title}</h1><div class="entry-content">{content}</div>{around}'
        '<div id="comments"><time datetime="2024-01-01">x</time>A comment</div></main></body></html>'.encode()
    )


def teaser(url):
    return f'<article><h2><a href="{url}">More</a></h2><p>A few words on it.</p></article>'


FACTS = (
    '<div class="wp-block-query"><p class="wp-block-post-date"><time datetime="1999-01-01">x</time></div>'
    '<time class="entry-date" datetime="2020-10-01T09:00:00+02:00">x</time>'
    '<span class="byline"><a href="/">Ada</a></span><span class="cat-links"><a href="/">Walks</a></span>'
    '<span class="tags-links"><a href="/">no</a><a href="/">../../up</a></span>'
)
ROUTES = {
    "/": page(teaser("/?p=1") + teaser("/notes/first.php"), "<title>Harbour - Home</title>"),
    "/?p=1": of_wordpress(
        "single single-post postid-1",
        escaped(TITLE),
        f"<p>{escaped(TEXT)}</p><pre>{escaped(TEXT)}</pre>"
        '<a href="/?attachment_id=5"><img src="data:," data-src="/_up/small.png"></a>'
        '<noscript><img src="/_up/small.png"></noscript><video src="/film.png"></video>'
        '<a href="/old/#end">first</a> <a href="/?cat=2">walks</a> <a href="/?p=3">locked</a>'
        '<p class="post-nav-links"><a href="/?p=1&page=2">2</a></p>',
        FACTS,
    ),
    "/?p=1&page=2": of_wordpress("single single-post postid-1 single-paged-2", "Two", "Second part"),
    "/?p=3": of_wordpress("single single-post postid-3", "Locked", '<input name="post_password">'),
    "/?cat=2": of_wordpress("archive category", "Walks", "A few words"),
    "/?attachment_id=5": of_wordpress(
        "attachment single postid-5", "Big", '<p class="attachment"><a href="/_up/big.png">big</a></p>'
    ),
    "/old/": moved("/notes/first.php"),
    "/notes/first.php": page(
        '<header>Harbour</header><article><h1>First</h1><p class="post-date">3 March 2019</p>'
        f'<img src="../logo.svg"><p id="end">Short. {link("/About/", "about")}{link("/tag/sea/", "sea")}</p>'
        f"{link('/dead', 'dead')}{link('/sea/index/', 'index')}</article><footer>Footer</footer>"
    ),
    "/tag/sea/": page(f"<ul><li>{link('/notes/first.php', 'first')}</ul>"),
    "/About/": (
        ABOUT := page(f'<div id="own">Us {link("/about/", "twin")}{link("/About/?a=1", "same")}</div>Ad')
    ),
    "/About/?a=1": ABOUT,
    "/about/": page(f'Others <a href="/About/?access_token={TOKEN}">{TOKEN}</a>'),
    f"/About/?access_token={TOKEN}": ABOUT,
    "/sea/index/": page("<header><h1>Sea</h1></header><form method=post><input name=a></form>Index"),
    "/_up/small.png": png("small"),
    "/_up/big.png": png("big"),
    "/film.png": png("film"),
    "/logo.svg": svg("logo"),
}


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    archive = Archive(tmp_path_factory.mktemp("markdown") / "copy")
    with serving(ROUTES) as site:
        archive.crawl(start_urls=[site.url, f"{site.url}About/?access_token={TOKEN}"])
    return archive


@pytest.fixture(scope="module")
def done(archive):
    return archive.export_markdown(archive.folder.with_name("out"), base_url="https://new.example/blog/")


def read(done, name):
    _, front, text = (done.output / "content" / name).read_bytes().decode().split("---\n", 2)
    return yaml.safe_load(front), text.strip()


def target(url):
    return "/" + url.split("/", 3)[3]


def test_lists_and_the_like_are_no_posts(done):
    assert {target(page.url): page.reason for page in done.left_out} == {
        "/": "list",
        "/?cat=2": "list",
        "/tag/sea/": "list",
        "/?attachment_id=5": "attachment",
        "/?p=3": "locked",
    }
    files = {file.relative_to(done.output).as_posix() for file in done.output.rglob("*") if file.is_file()}
    assert {file for file in files if not file.startswith("themes/")} == {
        *("content/posts/2020-10-01-a-b-c-x-y-z-i.md", "content/posts/2019-03-03-first.md"),
        *("content/pages/about.md", "content/pages/about-2.md", "content/pages/sea/index-page.md"),
        *("static/up/small.png", "static/up/big.png", "static/film.png", "static/logo.svg"),
        *("static/llms.txt", "hugo.toml"),
    }
    assert (done.posts, done.pages, done.files) == (2, 3, 4)


def test_a_post_has_its_facts_its_parts_and_nothing_else(done):
    front, text = read(done, "posts/2020-10-01-a-b-c-x-y-z-i.md")
    assert front["title"] == " ".join(TITLE.split())
    assert front["date"].isoformat() == "2020-10-01T09:00:00+02:00"
    assert (front["author"], front["categories"], front["tags"]) == ("Ada", ["Walks"], ["no", "../../up"])
    assert (target(front["old_url"]), front["old_addresses"]) == ("/?p=1", ["/?p=1", "/?p=1&page=2"])
    assert text.split("\n\n", 2)[2] == (
        '[![](/blog/up/small.png)](/blog/up/big.png)<video src="/blog/film.png"></video>'
        "[first](/blog/notes/first/#end) walks locked\n\nSecond part"
    )


def test_a_page_of_unknown_software(done):
    front, text = read(done, "posts/2019-03-03-first.md")
    assert (front["title"], front["url"], front["aliases"]) == ("First", "/notes/first/", ["/old/"])
    assert '![](/blog/logo.svg)\n\n<a id="end"></a>Short. [to-about](/blog/About/) to-sea' in text
    assert "Harbour" not in text and "Footer" not in text


def test_a_page_whose_title_is_like_others_is_named_by_its_heading(done):
    assert read(done, "pages/sea/index-page.md")[0]["title"] == "Sea"


def test_llms_txt_links_to_each_article(done):
    lines = (done.output / "static/llms.txt").read_text().split("\n")
    assert lines[0] == "# Harbour"
    assert "- [First](https://new.example/blog/notes/first/)" in lines
    assert sum(line.startswith("- [") for line in lines) == 5


def test_no_file_holds_a_token_or_a_template_tag(done):
    for file in (*done.output.rglob("*.md"), done.output / "static/llms.txt"):
        assert [text for text in (TOKEN, "{{", "{%") if text in file.read_text()] == []


def test_what_is_lost_is_told(done):
    said = "\n".join(done.notices)
    for words in ("ask for a password", "/sea/index/", "/tag/sea/", "/dead"):
        assert words in said


def test_the_command_takes_selectors(archive, tmp_path, capsys):
    options = ["--output", str(tmp_path), "--content", "#own", "--remove", "a[href$='a=1']", "--json"]
    assert cli.run(["export", "markdown", "--target-folder", str(archive.folder), *options]) == 0
    assert json.loads(capsys.readouterr().out)["pages"] == 3
    assert (tmp_path / "content/pages/about.md").read_text().endswith("\n\nUs [to-twin](/about-2/)\n")


def test_a_failure_writes_nothing(archive, done, tmp_path):
    with pytest.raises(FolderError, match="not empty"):
        archive.export_markdown(done.output)
    with pytest.raises(UsageError, match="--content cannot be"):
        archive.export_markdown(tmp_path / "out", content=["a["])
    copy = shutil.copytree(archive.folder, tmp_path / "copy")
    (copy / "film.png").unlink()
    with pytest.raises(MissingFilesError, match=r"film\.png"):
        Archive(copy).export_markdown(tmp_path / "out")
    assert list(tmp_path.iterdir()) == [copy]


def test_a_page_that_cannot_be_read_is_named_and_exits_3(serve, tmp_path, capsys):
    site = serve({"/": page(link("/deep", "deep")), "/deep": page("<div>" * 20_000 + "a")})
    Archive(tmp_path / "copy").crawl(start_urls=[site.url])
    options = ["--target-folder", str(tmp_path / "copy"), "--output", str(tmp_path / "out")]
    assert cli.run(["export", "markdown", *options]) == 3
    assert f"{site.url}deep (it is too large or too deeply nested)" in capsys.readouterr().err
    assert (tmp_path / "out/content/_index.md").exists()


@pytest.mark.outside
def test_hugo_shows_the_text_and_runs_none_of_it(done, tmp_path):
    source = shutil.copytree(done.output, tmp_path / "a/b/source")
    subprocess.run([need_program("hugo"), "--quiet"], cwd=source, check=True)
    built = turbohtml.parse((source / "public/a-b-c-x-y-z-i/index.html").read_text())
    assert [built.select_one(name).text for name in ("h1", "p", "pre")] == [
        " ".join(TITLE.split()),
        TEXT,
        TEXT,
    ]
    assert built.select_one("video").attr("src") == "/blog/film.png"
    assert "/blog/notes/first/" in (source / "public/old/index.html").read_text()
    assert [file for file in tmp_path.rglob("index.html") if source / "public" not in file.parents] == []
