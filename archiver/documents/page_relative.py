"""References in a script file, in data or in a piece of HTML. They resolve against the page that loads it."""

from archiver.documents import guesses
from archiver.documents.linker import CONTROLS_AND_SPACE, Linker
from archiver.documents.model import Document
from archiver.model.records import EACH_PAGE, PageFolder, Role, UrlTemplate
from archiver.urls import split

MOST_RELATIVE = 3000  # guesses from one document
AS_GUESS = {Role.LINK: Role.PAGE_GUESS, Role.FRAME: Role.DATA, Role.ASSET: Role.GUESS}


class PageRelativeLinker(Linker):
    """A linker for URLs that must be right on any page: rooted ones stay rooted, and relative ones relative.

    A relative one is tried in the folder of the page that first loaded the document, and at the top of the
    host. With `has_own_base`, as in data and workers, it is also tried beside the document. So is a page in
    a script, because a menu that serves many folders names its pages from one, and is told the way there.
    """

    def __init__(self, own: Linker, document: Document, *, has_own_base: bool) -> None:
        super().__init__(own.base, own.encoding, own.relink, notes=own.notes)
        page_folder = PageFolder.unpack(document.page_folder or "")
        folders = [page_folder.url] if page_folder.url.startswith(f"{own.origin}/") else []
        self._has_left = bool(folders) and page_folder.has_left
        self._is_on_inner_pages = bool(folders)
        self._has_own_base = has_own_base
        folders += [own.folder] if has_own_base else []
        self._pages = [own.based_on(folder) for folder in dict.fromkeys([*folders, f"{own.origin}/"])]
        menu_folder = guesses.above_assets(own.folder)
        is_new = all(page.base != menu_folder for page in self._pages)
        self._menu_folder = [own.based_on(menu_folder)] if is_new and not has_own_base else []
        self._relative: set[str] = set()

    def meanings(self, address: str) -> list[str]:
        return list(dict.fromkeys(filter(None, (page.resolve(address) for page in self._pages))))

    def note_fetched(self, address: str) -> None:
        """A script that only inner pages load may fetch a file of this name beside each of them."""
        if self._is_on_inner_pages and not self._has_left and not guesses.is_rooted(address):
            role = Role.GUESS | Role.BESIDE if guesses.names_file(address) else Role.DATA
            self.notes.templates[UrlTemplate(EACH_PAGE, self.base, address, role.value)] = None

    def _is_in_mirror(self) -> bool:
        """A server or an export shows a page at its old address, where its relative strings are right."""
        return not (self.way_to_top() or "/").startswith("/")

    def link(
        self,
        written: str,
        role: Role,
        tag: str = "",
        attribute: str = "",
        may_be_relative: bool = True,
        may_be_rooted: bool = False,
    ) -> str | None:
        address, mark, fragment = written.strip(CONTROLS_AND_SPACE).partition("#")
        if address.startswith("/") or ":" in address.partition("?")[0]:
            if may_be_relative:
                return self.link_from_top(written, role, tag, attribute)
            return super().link(written, role, tag, attribute, False, may_be_rooted)
        if address[:1] in ("", "?") or role & (Role.MENTION | Role.FOLDER):
            return None
        if len(self._relative) >= MOST_RELATIVE and address not in self._relative:
            return None
        self._relative.add(address)
        role = AS_GUESS.get(role, role) | (Role.BESIDE if guesses.names_file(address) else 0)
        pages = self._pages + self._menu_folder if role is Role.PAGE_GUESS and not tag else self._pages
        names = [_renamed(address, role, tag, attribute, page) for page in pages]
        # A script may put a folder before a name in data, so that stays as it is.
        if self._has_left and names[0] and not self._has_own_base and self._is_in_mirror():
            return self.link_from_top(
                split(self._pages[0].resolve(address) or "").target + mark + fragment, role, tag, attribute
            )
        renamed = next(filter(None, names), None)
        return renamed and renamed + mark + fragment


def _renamed(address: str, role: Role, tag: str, attribute: str, page: Linker) -> str | None:
    """The address with its file's name in the copy. Its folders stay, as another page may mean others."""
    saved = page.link(address, role, tag, attribute, may_be_relative=False, may_be_rooted=True)
    url = page.resolve(address)
    if saved is None or url is None:
        return None
    if role & Role.BESIDE:
        return address
    path = address.partition("?")[0]
    folder = split(url).path.rpartition("/")[0] + "/"
    saved_folder = page.link(folder, Role.FOLDER, may_be_relative=False, may_be_rooted=True)
    if saved_folder and saved.startswith(saved_folder):
        return path[: path.rfind("/") + 1] + saved.removeprefix(saved_folder) or "./"
    page.notes.needs_rooting = True
    return saved
