import pytest

from archiver import cli
from archiver.archive import Archive


class Crawled:
    """A site that a test changes, and its archive."""

    def __init__(self, site, folder):
        self.site, self.folder, self.url = site, folder, site.url

    def update(self, routes=None, gone=(), **options):
        self.site.routes.update(routes or {})
        for target in gone:
            del self.site.routes[target]
        assert Archive(self.folder).update(**options).exit_code == 0

    def command(self, *words):
        return cli.run([*map(str, words), "--target-folder", str(self.folder)])

    def files(self, folder=None):
        top = folder or self.folder
        paths = {path.relative_to(top).as_posix(): path for path in top.rglob("*") if path.is_file()}
        return {name: path.read_bytes() for name, path in paths.items() if not name.startswith(".archiver/")}


@pytest.fixture
def crawl(serve, tmp_path):
    def crawl(routes, **options):
        site = serve(dict(routes))
        Archive(tmp_path / "copy").crawl(start_urls=[site.url], **options)
        return Crawled(site, tmp_path / "copy")

    return crawl
