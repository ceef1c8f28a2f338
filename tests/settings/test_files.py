import pytest

from archiver.errors import UsageError
from archiver.settings.files import read_lines, read_text

LIST = "# my pages\n  https://a.org/café \t\n\nhttps://a.org/#top\n"


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", "\r\r\n"])
@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_the_way_a_list_was_saved_changes_nothing(tmp_path, encoding, mark, line_end):
    path = tmp_path / "urls.txt"
    path.write_bytes((mark + LIST.replace("\n", line_end)).encode(encoding))
    assert read_text(path, "--urls-from") == LIST
    assert read_lines(path, "--urls-from") == ["https://a.org/café", "https://a.org/#top"]


def test_files_joined_together_lose_every_mark(tmp_path):
    path = tmp_path / "urls.txt"
    path.write_bytes("a\n".encode("utf-8-sig") + "b\n".encode("utf-8-sig"))
    assert read_lines(path, "--urls-from") == ["a", "b"]


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (None, "No such file"),
        (b"a\ncaf\xe9\n", "line 2 is not valid UTF-8"),
        (b"\xef\xbb\xbfa\n\xe9\n", "line 2 is not valid UTF-8\\."),
        ("a\nb\n".encode("utf-16") + b"c", "line 3 is not valid UTF-16"),
        (b"PK\0" + b"x" * 99, "not a text"),
    ],
)
def test_an_unreadable_file_names_the_flag_and_the_cause(tmp_path, content, complaint):
    path = tmp_path / "urls.txt"
    if content:
        path.write_bytes(content)
    with pytest.raises(UsageError, match=f"--urls-from .*{complaint}"):
        read_lines(path, "--urls-from")
