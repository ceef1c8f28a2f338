import hashlib
import shutil
import sqlite3
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from archiver.errors import FolderError
from archiver.model.compression import pack
from archiver.search.folding import fold
from archiver.search.query import terms_of
from archiver.search.search import search
from archiver.search.snippets import snippet
from archiver.store.folder import open_for_writing
from tests.lab.command import archiver
from tests.lab.copies import crawl, update
from tests.lab.harbour import HOSTILE, links_to, titled
from tests.lab.servers import DEBIAN_DOCS, nginx
from tests.lab.site import serving

TEXTS = {
    "accents": "Un CAFÉ à Łódź, in der Straße, Αθήνα, re\u0301sume\u0301",
    "chinese": "我们在北京大学学习中文",
    "japanese": "東京タワーでテレビを見ました",
    "korean": "서울에서 만나요",
    "hindi": "यह किताब है",
    "cpp": "Modern C++ is what it's about",
    "c": "Plain C is about pointers, and NOT near anything",
    "phrase": "the quick brown fox",
    "jumble": "brown is the quick colour of a fox",
    "long": "filler " * 200 + "needle " + "filler " * 200 + "needle in a haystack " + "filler " * 200,
}


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    routes = {f"/{name}": titled("Page", f"<p>{text}</p>") for name, text in TEXTS.items()}
    routes |= {
        "/in-menu": titled("Page", "<nav>otter</nav><main>some other words</main>"),
        "/in-text": titled("Page", "<main>some otter words</main>"),
        "/in-description": titled("Page", "some other words", '<meta name="description" content="otter">'),
        "/in-title": titled("Otter", "some other words"),
        "/hidden": titled("Page", "<script>secretword</script><style>.secretword {}</style>"),
        "/twin/": titled("Twin", "doppelganger"),
        "/twin/index.html": titled("Twin", "doppelganger"),
    }
    folder = tmp_path_factory.mktemp("library")
    with serving(routes | {"/": titled("Front", links_to(*routes))}) as site:
        crawl(site, folder)
    return folder


@pytest.fixture
def copy(library, tmp_path):
    search(library, "fox")
    return shutil.copytree(library, tmp_path / "copy")


def found(folder, query, **options):
    return [hit.url.rpartition("/")[2] for hit in search(folder, query, **options)]


def indexed_by_a_search(folder):
    totals = [0]
    search(folder, "fox", progress=lambda done, total: totals.append(total))
    return totals[-1]


@pytest.mark.parametrize(
    ("query", "page", "marked"),
    [
        ("cafe", "accents", "CAFÉ"),
        ("lodz", "accents", "Łódź"),
        ("STRASSE", "accents", "Straße"),
        ("αθηνα", "accents", "Αθήνα"),
        ("résumé", "accents", "résumé"),
        ("北京", "chinese", "北京"),
        ("学", "chinese", "学学"),
        ("テレビ", "japanese", "テレビ"),
        ("ﾃﾚﾋﾞ", "japanese", "テレビ"),
        ("서울", "korean", "서울"),
        ("किताब", "hindi", "किताब"),
        ("C++", "cpp", "C++"),
        ("it’s", "cpp", "it's"),
        ("point*", "c", "pointers"),
        ("NOT", "c", "NOT"),
        ('"quick brown"', "phrase", "quick brown"),
        ("“quick bro”*", "phrase", "quick brown"),
        ('"haystack', "long", "haystack"),
        ("+haystack", "long", "haystack"),
    ],
)
def test_a_query_finds_its_page_and_marks_the_original_words(library, query, page, marked):
    (hit,) = search(library, query)
    assert hit.url.endswith(f"/{page}")
    assert [hit.snippet[start:end] for start, end in hit.highlights] == [marked]


@pytest.mark.parametrize(
    "query", ['"', "'", "*", "( -", "title:", "京北", "point", "fox haystack", "secretword"]
)
def test_a_query_that_matches_nothing_is_no_error(library, query):
    assert found(library, query) == []


@settings(max_examples=30)
@given(st.text(min_size=1).filter(str.strip))
def test_any_text_is_a_search(library, query):
    assert all(hit.path for hit in search(library, query))


@given(st.text())
def test_each_word_of_any_text_is_marked_in_its_snippet(text):
    for word in fold(text).split()[:3]:
        if terms := [term for term in terms_of(word) if term.words == (word,)]:
            shown, highlights = snippet([text], [term.pattern for term in terms])
            assert word in fold(shown[slice(*highlights[0])]).split()


def test_title_outranks_description_then_text_then_menus(library):
    assert found(library, "otter") == ["in-title", "in-description", "in-text", "in-menu"]
    assert found(library, "otter", limit=1) == ["in-title"]


def test_the_snippet_is_the_short_passage_with_most_of_the_words(library):
    (hit,) = search(library, "needle haystack")
    assert "needle in a haystack" in hit.snippet
    assert hit.snippet.startswith("…filler ") and hit.snippet.endswith(" filler…")
    assert len(hit.snippet) < 210


def test_urls_that_share_a_file_are_one_hit(library):
    assert [hit.path for hit in search(library, "doppelganger")] == ["twin/index.html"]


def test_only_what_changed_is_indexed_again(serve, tmp_path):
    site = serve(
        {"/": titled("Front", links_to("/a", "/b")), "/a": titled("A", "fox"), "/b": titled("B", "hen")}
    )
    crawl(site, tmp_path)
    assert not (tmp_path / ".archiver/search.db").exists()
    assert [indexed_by_a_search(tmp_path), indexed_by_a_search(tmp_path)] == [3, 0]
    site.routes["/a"] = titled("A", "wolf")
    del site.routes["/b"]
    update(tmp_path)
    assert indexed_by_a_search(tmp_path) == 1
    assert [found(tmp_path, word) for word in ("fox", "wolf", "hen")] == [[], ["a"], ["b"]]
    update(tmp_path, prune=True)
    assert found(tmp_path, "hen") == []


def test_a_browsers_snapshot_is_searched_instead_of_the_source(copy):
    digest = hashlib.sha256(b"<p>rendered").hexdigest()
    (copy / ".archiver/search.db").unlink()
    with closing(sqlite3.connect(copy / ".archiver/state.db")) as state, state:
        state.execute("INSERT INTO bodies (digest, packed) VALUES (?, ?)", [digest, pack(b"<p>rendered")])
        state.execute("UPDATE captures SET snapshot = ? WHERE title = 'Otter'", [digest])
    assert found(copy, "rendered") == ["in-title"]


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE marks SET value = 'older' WHERE name = 'layout'",
        "DROP TABLE pages",
        "UPDATE pages SET packed = x'00'",
        b"not a database" * 500,
        b"",
    ],
    ids=["another version", "lost table", "bad text", "garbage", "empty"],
)
def test_a_damaged_index_is_rebuilt(copy, damage):
    path = copy / ".archiver/search.db"
    if isinstance(damage, bytes):
        path.write_bytes(damage)
    else:
        with closing(sqlite3.connect(path)) as index, index:
            index.execute(damage)
    assert found(copy, "haystack") == ["long"]
    assert indexed_by_a_search(copy) == 0


def test_an_index_that_cannot_be_written_is_built_in_a_temporary_file(copy):
    # A folder in its place stops root too, which permissions would not.
    (copy / ".archiver/search.db").unlink()
    (copy / ".archiver/search.db").mkdir()
    assert found(copy, "haystack") == ["long"]


def test_a_link_in_place_of_the_index_is_not_written_through(copy, tmp_path):
    (copy / ".archiver/search.db").unlink()
    (copy / ".archiver/search.db").symlink_to(tmp_path / "elsewhere")
    assert found(copy, "haystack") == ["long"]
    assert not (tmp_path / "elsewhere").exists()


def test_search_does_not_need_the_crawls_lock(copy):
    (copy / ".archiver/search.db").unlink()
    with open_for_writing(copy):
        assert found(copy, "haystack") == ["long"]


def test_a_folder_without_an_archive_is_named(tmp_path):
    with pytest.raises(FolderError, match="no archive"):
        search(tmp_path, "fox")


def test_the_command_shows_the_url_the_file_and_the_match(ask):
    shown = ask("search", "ferry", "noon").out
    assert f"   /boats/ferry\n   {ask.folder}/boats/ferry/index.html\n" in shown
    assert "The [ferry] sails at [noon]." in shown
    assert "\x1b" not in shown and "\u202e" not in shown


def test_json_is_a_list_of_hits(ask):
    (hit,) = ask.json("search", "noon")
    assert (hit["url"], hit["title"], hit["path"]) == ("/boats/ferry", HOSTILE, "boats/ferry/index.html")
    assert hit["snippet"].startswith("The ferry sails at noon.")
    assert ask.json("search", '"') == []


def test_wrong_usage_says_what_is_wrong(ask):
    assert "nothing to search for" in ask("search", " ", code=2).err
    assert "--limit" in ask("search", "ferry", "--limit", "0", code=2).err


@pytest.mark.outside
def test_the_python_manual_gives_the_tasks_page_for_asyncio_gather(tmp_path):
    with nginx(DEBIAN_DOCS["python3.11-doc"]) as site:
        assert archiver(site.url, "--target-folder", tmp_path, timeout=600).returncode == 0
    assert "asyncio-task.html" in found(tmp_path, "asyncio gather")[:3]
