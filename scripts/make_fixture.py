"""Write tests/fixtures/format-N.tar.gz: a small archive that every later version must open and update."""

import sys
import tarfile
import tempfile
from pathlib import Path

from archiver import Archive, db

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT))


def main() -> None:
    from tests.lab import fixture_site, site

    target = ROOT / "tests" / "fixtures" / f"format-{db.REVISION}.tar.gz"
    if target.exists():
        sys.exit(f"{target} exists, and a released fixture is never made again.")
    with tempfile.TemporaryDirectory() as folder, site.serving(fixture_site.through_proxy(1)) as proxy:
        archive = Archive(folder)
        archive.crawl(start_urls=[fixture_site.ORIGIN], proxy=proxy.url, concurrency=1)
        proxy.routes = fixture_site.through_proxy(2)
        archive.update(proxy=proxy.url, max_files=2)
        with tarfile.open(target, "w:gz") as bundle:
            bundle.add(folder, ".")


if __name__ == "__main__":
    main()
