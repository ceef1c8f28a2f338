"""The elements of a DASH manifest: finding them, and choosing the best quality."""

from collections.abc import Iterable
from xml.dom.minidom import Element

from archiver.documents.streams.dash_segments import whole_number


def children(parent: Element, *names: str) -> list[Element]:
    return [node for node in parent.childNodes if isinstance(node, Element) and node.localName in names]


def attributes(*elements: Element) -> dict[str, str]:
    """The attributes of an element, with those that it inherits from the ones before it."""
    return {name: value for element in elements for name, value in element.attributes.items()}


def text_of(element: Element) -> str:
    return "".join(node.nodeValue or "" for node in element.childNodes).strip()


def remove(elements: Iterable[Element]) -> None:
    for element in elements:
        if element.parentNode:
            element.parentNode.removeChild(element)


def add(parent: Element, name: str, values: dict[str, str], text: str = "") -> Element:
    document = parent.ownerDocument
    assert document is not None
    element = document.createElementNS(
        parent.namespaceURI, f"{parent.prefix}:{name}" if parent.prefix else name
    )
    for key, value in values.items():
        element.setAttribute(key, value)
    if text:
        element.appendChild(document.createTextNode(text))
    parent.appendChild(element)
    return element


def keep_the_best(period: Element) -> list[tuple[Element, Element]]:
    """Remove all but the best of each track. Gives each remaining adaptation set with its representation."""
    groups = children(period, "AdaptationSet")
    tracks: dict[object, list[tuple[Element, Element]]] = {}
    for group in groups:
        for representation in children(group, "Representation"):
            tracks.setdefault(_track(group, representation), []).append((group, representation))
    best = [max(choices, key=lambda choice: _quality(*choice)) for choices in tracks.values()]
    remove(choice[1] for choices in tracks.values() for choice in choices if choice not in best)
    remove(group for group in groups if not children(group, "Representation"))
    return best


def _track(group: Element, representation: Element) -> object:
    """What is the same for all qualities of a track. Those of a picture are often in several sets."""
    given = attributes(group, representation)
    kind = given.get("contentType") or given.get("mimeType", "").partition("/")[0]
    if kind != "video":
        return group, kind, given.get("lang")
    purposes = {each.getAttribute("value") for each in children(group, "Role", "Viewpoint", "Accessibility")}
    return given.get("lang"), frozenset(purposes - {"main"})


def _quality(group: Element, representation: Element) -> tuple[int, int]:
    given = attributes(group, representation)
    return whole_number(given, "height"), whole_number(given, "bandwidth")
