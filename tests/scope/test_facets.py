import itertools
import shlex
from urllib.parse import parse_qsl, urlencode

import pytest

from archiver import Archive
from archiver.model.progress import Watcher
from archiver.model.site import Link
from archiver.scope.facets import FacetGuard
from tests.lab.copies import asked, crawl, mirror, update
from tests.lab.site import NOT_FOUND, leaf, link, page

FILTERS = {"colour": "rgbyw", "size": "smlx", "brand": "abcde"}
ORDERS = {"sort": ("price", "name", "new"), "show": ("grid", "list")}
PRODUCTS = [dict(zip(FILTERS, values, strict=True)) for values in itertools.product(*FILTERS.values())]


def shop(per_page, *, has_pages=True, news=""):
    offered = FILTERS | ORDERS if has_pages else FILTERS

    def answer(request):
        path, _, query = request.target.partition("?")
        if path.startswith("/item/"):
            return leaf(path)
        if path != "/":
            return NOT_FOUND
        chosen = dict(parse_qsl(query))
        first = int(chosen.pop("page", 0)) * per_page
        found = [n for n, item in enumerate(PRODUCTS) if all(chosen.get(k, v) == v for k, v in item.items())]
        queries = [chosen | {key: value} for key, values in offered.items() for value in values]
        if has_pages and first + per_page < len(found):
            queries.append(chosen | {"page": first // per_page + 1})
        items = "".join(link(f"/item/{n}", f"item{n}") for n in found[first : first + per_page])
        choices = "".join(link("/?" + urlencode(sorted(each.items())), "choice") for each in queries)
        return page(f"{news} Showing {query} {items}{choices}")

    return answer


def products_in(folder):
    return sum(name.startswith("item/") for name in mirror(folder))


def test_a_faceted_shop_is_cut_early_and_keeps_every_product(serve, tmp_path):
    site = serve({"*": shop(12)})
    summary = crawl(site, tmp_path)
    assert products_in(tmp_path) == len(PRODUCTS)
    assert len(asked(site)) < len(PRODUCTS) + 150
    assert "combines filters" in summary.cut_by_trap_guard[0].reason

    site.routes["*"] = shop(12, news="Sale!")
    assert update(tmp_path).added == 0


def test_combinations_are_followed_while_only_they_show_some_products(serve, tmp_path):
    crawl(serve({"*": shop(5, has_pages=False)}), tmp_path)
    assert products_in(tmp_path) == len(PRODUCTS)


def test_chapters_and_verses_and_languages_are_no_filters():
    guard = FacetGuard()

    def cut(url, additions):
        return guard.needless(
            f"http://a.org/?{url}", [Link(f"http://a.org/?{url}&{a}", 1) for a in additions]
        )

    assert not cut("", [*(f"book={n}" for n in range(20)), "lang=de", "lang=fr"])
    for book in range(20):
        assert not cut(f"book={book}", [*(f"chapter={n}" for n in range(20)), "lang=de", "lang=fr"])
        assert not cut(f"book={book}&chapter=1", [f"verse={n}" for n in range(20)])


def test_an_article_that_is_only_linked_below_two_filters_is_followed():
    guard = FacetGuard(is_update=True)
    guard.needless("http://a.org/", [Link(f"http://a.org/?{query}", 1) for query in ("a=1", "b=1", "c=1")])
    links = [Link(f"http://a.org/?a=1&b=1&{more}", 1) for more in ("c=1", "article=7", "article=7&page=2")]
    assert guard.needless("http://a.org/?a=1&b=1", links) == {"http://a.org/?a=1&b=1&c=1"}


class Notices(Watcher):
    def __init__(self):
        self.texts = []

    def notice(self, text):
        self.texts.append(text)


@pytest.mark.parametrize(("variant", "is_warned"), [("?tool=print", True), ("?photo={n}", False)])
def test_a_key_that_multiplies_pages_is_named_with_its_exclude(serve, tmp_path, variant, is_warned):
    routes = {f"/{n}": page(link(variant.format(n=n), "more") + f"Text {n}") for n in range(45)}
    site = serve({"/": page("".join(link(url, "page") for url in routes)), **routes, "*": leaf("variant")})
    notices = Notices()
    Archive(tmp_path / "all").crawl(start_urls=[site.url], watcher=notices)
    warnings = [text for text in notices.texts if "multiplies" in text]
    assert len(warnings) == is_warned
    if is_warned:
        flag, pattern = shlex.split(warnings[0].partition(" resume it with ")[2])
        asked(site)
        crawl(site, tmp_path / "fewer", **{flag.removeprefix("--"): pattern})
        assert asked(site) == sorted(["/", *routes])
