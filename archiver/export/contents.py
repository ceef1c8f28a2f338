"""What an export publishes: the mirror's files and addresses, less the tokens of the start URLs."""

from collections.abc import Iterator
from itertools import chain, count
from urllib.parse import unquote

from archiver import documents, pathmap
from archiver.export.hosts.host import StaticHost
from archiver.export.tokens import Tokens
from archiver.model.site import Site
from archiver.store import site_contents
from archiver.store.folder import saved_settings
from archiver.store.site_contents import OldAddress, ShownFile
from archiver.store.site_plan import SitePlan
from archiver.store.store import Store
from archiver.urls import split


class Contents:
    """The files and old addresses of one export. A file that is named after a token gets another name."""

    def __init__(self, store: Store, site: Site) -> None:
        self._db, self._site = store.db, site
        settings = saved_settings(store)
        self._mapped_keys = settings.filters.query_mapped_keys
        # The settings have the URLs as typed, with the session ids that recorded URLs lose.
        typed = (url if "://" in url else f"http://{url}" for url in settings.site.start_urls)
        starts = chain(typed, site_contents.start_urls(store.db))
        self.tokens = Tokens(starts, site_contents.urls_with_queries(store.db))
        self._new_paths: dict[str, str] = {}  # by the `href` of the mirror's path
        self.given_extension: set[str] = set()  # the files `a.html` of pages whose address is `/a`

    def claim(self, plan: SitePlan, host: StaticHost | None = None) -> None:
        """Take every file's name in the plan. This comes before all else. A `host` may need other names."""
        renamed, slashless, displaced = [], [], set()
        needs_extension = host and (host.hides_html_extension or host.always_adds_slash)
        for file in site_contents.shown_files(self._db):
            if wanted := self._path_without_tokens(file):
                renamed.append((file.path, wanted, documents.is_page(file.capture.media_type)))
            elif needs_extension and self._is_slashless_page(file):
                slashless.append(file.path)
            elif host and host.hides_html_extension and self._would_hide_folder(file.path):
                displaced.add(file.path)
                folder, slash, name = file.path.rpartition("/")
                renamed.append((file.path, folder + slash + pathmap.with_suffix(name, file.path), True))
            else:
                plan.claim(file.path, is_page=documents.is_page(file.capture.media_type))
        for old in reversed(slashless):  # the deepest first, so that their folders are known
            name = old.rpartition("/")[0]
            path = f"{name}.html"
            gets_slash = host and host.always_adds_slash and plan.holder(name)
            if plan.is_free(path) and path not in displaced and not gets_slash:
                self.given_extension.add(path)
                self._new_paths[pathmap.href(old)] = path
            plan.claim(path if path in self.given_extension else old, is_page=True)
        for old, wanted, is_page in renamed:
            path = next(filter(plan.is_free, _candidates(wanted)))
            plan.claim(path, is_page=is_page)
            self._new_paths[pathmap.href(old)] = path

    def files(self) -> Iterator[ShownFile]:
        for file in site_contents.shown_files(self._db):
            path = self._new_paths.get(pathmap.href(file.path)) if self._new_paths else None
            yield file._replace(path=path) if path else file

    def link_target(self, in_mirror: str) -> str:
        href, mark, fragment = in_mirror.partition("#")
        if href in self._new_paths:
            return pathmap.href(self._new_paths[href]) + mark + fragment
        return self.tokens.out_of_url(in_mirror)

    def old_addresses(self) -> Iterator[OldAddress]:
        without = self.tokens.out_of_url
        for old in site_contents.old_addresses(self._db):
            written, link_target = old.written and without(old.written), self.link_target(old.link_target)
            yield old._replace(url=without(old.url), written=written, link_target=link_target)

    def notices(self) -> Iterator[str]:
        if self.tokens:
            yield f"A start URL seems to hold a token ({', '.join(self.tokens.keys)}), which is left out."

    def _would_hide_folder(self, path: str) -> bool:
        """Whether this is an `a.html` that would take the address `/a` from `a/index.html`."""
        front_page = f"{path.removesuffix('.html')}/{pathmap.FRONT_PAGE}"
        return path.endswith(".html") and site_contents.shown_file(self._db, front_page) is not None

    def _is_slashless_page(self, file: ShownFile) -> bool:
        """Whether this is the `a/index.html` of the address `/a`, and `a.html` would mean nothing special."""
        name = unquote(split(file.capture.url).target[1:])
        is_special = name == "404" or name.rpartition("/")[2] == "index"
        return file.path == f"{name}/{pathmap.FRONT_PAGE}" and not is_special

    def _path_without_tokens(self, file: ShownFile) -> str | None:
        """The path that a file wants instead of its own, if that may hold a token or a part of one."""
        url, media_type = file.capture.url, file.capture.media_type
        public = self.tokens.out_of_url(url)
        name = file.path.rpartition("/")[2]
        public_name = self.tokens.out_of(name.encode()).decode()
        if (public, public_name) == (url, name):
            return None
        own_host = self._site.owns(url)
        if public_name == name and not documents.is_page(media_type) and "@" not in name:
            # A download keeps its name, and so does a file whose name never had the query.
            path = pathmap.download_path(public, media_type, name, own_host=own_host)
        else:
            path = pathmap.file_path(public, media_type, own_host=own_host, mapped_keys=self._mapped_keys)
        return None if path == file.path else path


def _candidates(path: str) -> Iterator[str]:
    folder, slash, name = path.rpartition("/")
    yield path
    yield folder + slash + pathmap.with_suffix(name, path)
    # The clash may be with one of its folders.
    yield from (pathmap.with_suffix(name, path, attempt) for attempt in count())
