import pytest
from hypothesis import given
from hypothesis import strategies as st

from archiver import pathmap
from archiver.documents.downloads import download_of
from tests.lab.copies import clicked, crawl, mirror, update
from tests.lab.site import Reply, link, page, png

BYTES = "application/octet-stream"


def download(text, name, media_type=BYTES, kind="attachment"):
    return Reply(text.encode(), media_type, headers={"Content-Disposition": f'{kind}; filename="{name}"'})


@pytest.mark.parametrize(
    ("header", "name"),
    [
        ('attachment; filename="Minutes 2019.docx"', "Minutes 2019.docx"),
        ("Attachment;FILENAME=a b.pdf;", "a b.pdf"),
        ("attachment; filename=EUR.txt; filename*=UTF-8''%E2%82%AC.txt", "€.txt"),
        ("attachment; filename*=iso-8859-1'en'%A3.txt; filename=GBP.txt", "£.txt"),
        ('inline; filename="Caf\xc3\xa9.pdf"', "Café.pdf"),
        ('inline; filename="Caf\xe9.pdf"', "Café.pdf"),
        ('inline; filename="Caf%C3%A9 100%.pdf"', "Café 100%.pdf"),
        ('inline; filename="=?UTF-8?B?Q2Fmw6kucGRm?="', "Café.pdf"),
        ('attachment; filename="a;b.zip"', "a;b.zip"),
        ('attachment; filename="../../etc/passwd"', "passwd"),
        ("attachment; filename*=UTF-8''..%5C..%5Cboot.ini", "boot.ini"),
        ('attachment; filename=".."', None),
        ("attachment", None),
    ],
)
def test_the_name_is_read_as_browsers_read_it(header, name):
    found = download_of(header)
    assert (found and found.name) == name


PIECES = [
    "filename",
    "*",
    "*0",
    "*1*",
    "=",
    ";",
    '"',
    "'",
    "UTF-8''",
    "idna''",
    "%00",
    "%2F",
    "%FF",
    "..",
    "/",
]
PIECES += ["\\", "=?utf-8?q?", "=FF", "?=", "\xff", "\0", "con", ".php", ".htaccess", "x" * 300, " "]


@given(st.lists(st.sampled_from(PIECES), max_size=12), st.sampled_from(["=", "*="]))
def test_any_header_gives_a_safe_path_in_the_folder_of_its_url(pieces, equals):
    if found := download_of(f"attachment; filename{equals}" + "".join(pieces)):
        folder, name = pathmap.download_path("http://a.org/get?id=1", BYTES, found.name, own_host=True).split(
            "/"
        )
        assert folder == "get@id=1" and name == pathmap.safe_name(name) and len(name.encode()) <= 180


def test_downloads_keep_their_names(serve, tmp_path):
    downloads = {
        "/file.php?id=7": download("seven", "Minutes.docx"),
        "/file.php?id=8": download("eight", "Minutes.docx"),
        "/get/9": download("%PDF-1.4 nine", "Plan.pdf", "application/pdf", "inline"),
        "/same.zip": download("same", "same.zip"),
        "/?get=1": download("page", "index.html"),
        "/export": download("a,b", "Sales.csv", "text/html"),
        "/shell": download("shell", "shell.php"),
    }
    front = page("".join(link(url, str(n)) for n, url in enumerate(downloads)) + '<img src="/logo.png">')
    logo = Reply(png().body, "image/png", headers={"Content-Disposition": "attachment; filename=1.png"})
    crawl(serve({"/": front, "/logo.png": logo, **downloads}), tmp_path)
    assert mirror(tmp_path).keys() == {
        *("index.html", "logo.png", "same.zip", "get/9/Plan.pdf", "shell/shell_php", "export/Sales.csv"),
        *("file_php@id=7/Minutes.docx", "file_php@id=8/Minutes.docx", "index@get=1/index.html.bin"),
    }
    assert [clicked(tmp_path, "index.html", n) for n in "01"] == ["seven", "eight"]


def test_a_name_once_given_stays(serve, tmp_path):
    site = serve({"/": page(link("/get", "a")), "/get": download("first", "2019.docx")})
    crawl(site, tmp_path)
    site.routes["/get"] = download("later", "2020.docx")
    update(tmp_path)
    assert mirror(tmp_path)["get/2019.docx"] == b"later" and len(mirror(tmp_path)) == 2
