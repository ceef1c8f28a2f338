"""Where a piece of code or data stands, which decides what its strings are resolved against."""

from dataclasses import dataclass

from archiver.documents.linker import Linker
from archiver.model.records import Role
from archiver.urls import SCHEMES

IMPORT = "import"  # the attribute of a reference to a module
MODULE_PREFIXES = ("./", "../", "/", *SCHEMES)


@dataclass(frozen=True, slots=True)
class Script:
    """The context of a piece of code: its linkers, and the tag and attribute that hold it."""

    linker: Linker
    tag: str = ""  # empty for a file of its own, whose strings resolve against whichever page loads it
    attribute: str = ""
    is_run: bool = False  # a browser runs it as code, so a string may be replaced by an expression
    file_linker: Linker | None = None  # for what resolves against a script file itself, such as its imports

    @property
    def own_linker(self) -> Linker:
        return self.file_linker or self.linker

    @property
    def is_data_file(self) -> bool:
        return not self.tag and not self.is_run

    @property
    def names_a_fragment(self) -> bool:
        """Whether it is an expression for the address of HTML that AngularJS puts into the page."""
        return self.tag == "ng-include" or self.attribute.endswith("ng-include")

    def link(self, address: str, role: Role) -> str | None:
        return self.linker.link(address, role, self.tag, self.attribute)

    def relocate(self, address: str, role: Role, may_be_relative: bool = True) -> str | None:
        return self.linker.relocate(address, role, self.tag, self.attribute, may_be_relative)

    def module(self, specifier: str, role: Role = Role.ASSET) -> str | None:
        if not specifier.startswith(MODULE_PREFIXES):
            self._offer_mapped(specifier)
            return None
        url = self.own_linker.link(specifier, role, self.tag, self.attribute or IMPORT)
        return url if url is None or url.startswith(MODULE_PREFIXES) else f"./{url}"

    def _offer_mapped(self, specifier: str) -> None:
        """The longest prefix in the import map says where a bare specifier's file is."""
        prefix = specifier
        while prefix := prefix.rpartition("/")[0]:
            if folder := self.linker.module_folders.get(f"{prefix}/"):
                file = folder + specifier[len(prefix) + 1 :]
                self.linker.link(file, Role.ASSET | Role.BESIDE, self.tag, IMPORT, may_be_relative=False)
                return
