"""The rules, as each format writes them."""

import csv
import json
import re
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from archiver import cli
from archiver.export.hosts import Apache, Cloudflare, Nginx
from archiver.export.hosts.patterns import query_pattern
from archiver.export.site.exporting import export_site
from archiver.store.site_plan import HostRule
from tests.lab.moving_site import archived, files_in
from tests.lab.site import leaf, link, moved, page

BASE = "https://new.example/"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site") / "copy"
    archived(folder)
    return folder


@pytest.fixture
def export(folder, capsys):
    def run(name, *words):
        options = ["--target-folder", str(folder), "--base-url", BASE, "--format", name]
        code = cli.run(["export", "redirects", *options, *map(str, words)])
        printed = capsys.readouterr()
        return code, printed.out.splitlines(), printed.err

    return run


def test_json_lists_each_old_address_that_needs_a_rule(export):
    code, lines, _ = export("json")
    rules = {rule.pop("source"): tuple(rule.values()) for rule in json.loads("".join(lines))}
    assert code == 0
    assert rules["/?cat=1&paged=2"] == ("/cat/1/paged/2.html", 301, None)
    assert rules["/today"] == ("/about/", 302, None)
    assert rules["/feed/"] == ("/feed/index.xml", 200, "application/rss+xml")
    assert rules.keys().isdisjoint({"/post/", "/about", "/s.css?ver=1", "/index.html", "/missing/"})


def test_no_csv_cell_can_be_a_formula(export):
    _, lines, _ = export("csv")
    assert lines[0] == "source,target,status,media_type"
    assert "/old/,/post/,301," in lines
    cells = [cell for delimiter in ",;" for row in csv.reader(lines, delimiter=delimiter) for cell in row]
    assert [cell for cell in cells if cell.startswith(("=", "+", "-", "@"))] == []


def test_netlify_forces_rules_with_a_query_and_tries_the_longer_first(export):
    _, lines, _ = export("netlify")
    assert lines.index("/ cat=1 paged=2 /cat/1/paged/2.html 301!") < lines.index("/ cat=1 /cat/1.html 301!")
    assert {"/old/ /post/ 301", "/feed/ /feed/index.xml 200"} <= set(lines)
    assert not any("*" in line.split()[0] for line in lines)


def test_what_a_format_cannot_hold_is_work_left_undone(export):
    code, lines, error = export("cloudflare")
    assert (code, "export site --host cloudflare" in error) == (3, True)
    assert "/old/ /post/ 301" in lines
    assert not any(re.search(r"[?*:]", line.split()[0]) for line in lines)


def test_cloudflare_gets_pages_and_scripts_for_what_passes_its_limits(folder, tmp_path, monkeypatch):
    monkeypatch.setattr(Cloudflare, "most_rules", 2)
    monkeypatch.setattr(Cloudflare, "largest_file", 1000)
    done = export_site(folder, output=tmp_path, base_url=BASE, host="cloudflare")
    files = files_in(tmp_path)
    assert len(files["_redirects"].splitlines()[1:]) == done.rules == 2
    assert b"/feed/ /feed/index.xml 200" in files["_redirects"]
    assert b"/feed/\n  Content-Type: application/rss+xml\n" in files["_headers"]
    assert b'url=/about"' in files["today/index.html"]
    assert b"/_forwarding/" in files["index.html"]
    assert any("larger than the host takes: index.html" in notice for notice in done.notices)


def test_no_rule_preempts_the_script_for_its_queries(folder, tmp_path):
    export_site(folder, output=tmp_path, base_url=BASE, host="cloudflare")
    assert "/view.php" not in (tmp_path / "_redirects").read_text()
    assert "/_forwarding/" in (tmp_path / "view.php/index.html").read_text()


def test_github_gets_forwarding_pages_and_is_told_about_feeds(export, folder, tmp_path):
    code, _, error = export("github", "--output", tmp_path / "pages")
    assert code == 0
    assert "url=/about/" in (tmp_path / "pages/today/index.html").read_text()
    assert "Add this to the head of /index.html: <script>" in error
    assert "/feed/ is now /feed/index.xml" in error
    export_site(folder, output=tmp_path / "site", host="github")
    assert (tmp_path / "site/.nojekyll").exists()


def test_an_old_address_never_names_a_file_that_a_host_acts_on(tmp_path):
    names = ["/.htaccess", "/_redirects", "/.git/config", "/a/..%2F..%2F..%2Fescaped", "/x.php.html", "/con"]
    routes = {"/": page("".join(link(name, "it") for name in names)), "/new/": leaf("new")}
    archived(tmp_path / "copy", routes | dict.fromkeys(names, moved("/new/")))
    done = export_site(tmp_path / "copy", output=tmp_path / "out")
    plain = {path for path in files_in(tmp_path / "out") if not path.startswith("_forwarding/")}
    assert plain == {"index.html", "new/index.html", "404.html", "robots.txt", "sitemap.xml"}
    assert done.forwarded == len(names)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["copy", "out"]


@pytest.mark.parametrize("host", [Nginx, Apache, Cloudflare])
def test_a_rule_too_long_for_the_host_is_not_given_to_it(host):
    assert host("/").can_hold(HostRule("/a", "", "/b"))
    assert not host("/").can_hold(HostRule("/a", "", "/" + "b" * 9000))


@given(st.binary(min_size=1, max_size=12))
def test_a_query_of_any_bytes_matches_itself_and_stays_one_word(value):
    query = "k=" + re.sub("%..", lambda escape: escape[0].lower(), quote(value, safe=""))
    pattern = query_pattern(HostRule("/", query, "/"))
    assert re.search(pattern, f"a=1&{query}")
    assert not re.search(pattern, f"{query}x")
    assert not re.search(r"""[\s"';{}#]""", pattern)


@pytest.mark.parametrize("words", [["iis"], ["github"], ["csv", "--json"]])
def test_wrong_usage_is_explained(export, words):
    code, lines, error = export(*words)
    assert (code, lines) == (2, [])
    assert "--format" in error or "--output" in error


def test_rules_go_to_a_file_outside_the_archive(export, folder, tmp_path):
    assert export("apache", "--output", folder / ".htaccess")[0] == 2
    code, lines, _ = export("apache", "--output", tmp_path / "rules", "--json")
    assert (code, json.loads("".join(lines))["left_out"]) == (0, 0)
    assert "RewriteRule ^old/$ /post/ [R=301,L,NE,QSD]" in (tmp_path / "rules").read_text()


def test_nginx_is_told_the_type_of_a_calendar():
    assert r'location ~ "^/.*\.ics$" { types {} default_type text/calendar; }' in Nginx("/").site_lines()
