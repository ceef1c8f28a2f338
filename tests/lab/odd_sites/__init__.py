"""Small sites, each with one habit of real sites that mirroring tools get wrong."""

from tests.lab.odd_sites import (
    behaviour,
    habits,
    libraries,
    loaders,
    markup,
    misleading,
    names,
    other_shapes,
    scripted,
)

CASES = {
    name: site
    for kind in (names, markup, behaviour, habits, other_shapes, scripted, misleading, loaders, libraries)
    for name, site in kind.CASES.items()
}
