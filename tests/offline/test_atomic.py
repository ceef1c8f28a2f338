import pytest

from archiver.errors import ExportError, FolderError
from archiver.offline.atomic import whole_file, whole_folder


def test_a_file_appears_only_when_it_is_whole(tmp_path):
    path = tmp_path / "new" / "out.txt"
    with whole_file(path) as temporary:
        temporary.write_text("whole")
        assert not path.exists()
    with pytest.raises(KeyboardInterrupt), whole_file(path) as temporary:
        temporary.write_text("half")
        raise KeyboardInterrupt
    assert [(found, found.read_text()) for found in path.parent.iterdir()] == [(path, "whole")]


def test_a_folder_appears_only_when_it_is_whole(tmp_path):
    path = tmp_path / "out"
    with pytest.raises(ExportError, match="No space left"), whole_folder(path) as temporary:
        (temporary / "half").touch()
        raise OSError(28, "No space left on device")
    assert not any(tmp_path.iterdir())
    path.mkdir()
    with whole_folder(path) as temporary:
        (temporary / "whole").touch()
    assert sorted(tmp_path.rglob("*")) == [path, path / "whole"]


def test_what_is_in_the_way_is_left_alone(tmp_path):
    (tmp_path / "mine").write_text("mine")
    with pytest.raises(ExportError, match="is a folder"), whole_file(tmp_path):
        pass
    with pytest.raises(FolderError, match="is not empty"), whole_folder(tmp_path):
        pass
    with pytest.raises(FolderError, match="is a file"), whole_folder(tmp_path / "mine"):
        pass
    assert (tmp_path / "mine").read_text() == "mine"
