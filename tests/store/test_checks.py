from dataclasses import replace

import pytest

from archiver.model.checks import (
    Check,
    FailedRequest,
    Fault,
    FaultKind,
    NeedKind,
    OtherHost,
    Place,
    Sample,
    Screenshots,
    ScriptError,
    ServerNeed,
)
from archiver.store import checks
from archiver.store.folder import open_for_reading
from tests.lab.copies import crawl, mirror, update
from tests.lab.site import page

URL = "http://a.org/"
FAULT = Fault(FaultKind.LOST_TEXT, URL, Place.FILE, "opening it", "its text vanished", "Use serve.")
CHECK = Check(
    *(1.5, 1, "", False, 1, 1, 2),
    samples=(Sample(URL, "index.html", 1),),
    faults=(FAULT,),
    site_faults=(replace(FAULT, url=f"{URL}a.png"),),
    needs_server=(ServerNeed(NeedKind.FORM, f"{URL}post", URL),),
    other_hosts=(OtherHost("b.org", 2, "http://b.org/a.js", URL),),
    failed_requests=(FailedRequest(f"{URL}a.js", URL, Place.SERVE, "HTTP 404"),),
    script_errors=(ScriptError("a is not defined", URL, Place.SUB_PATH),),
    mended=(f"{URL}b.js",),
    notices=("Something",),
)


@pytest.fixture
def site(serve, tmp_path):
    site = serve({"/": page("The harbour in winter")})
    crawl(site, tmp_path)
    return site


def test_a_check_is_read_as_it_was_saved_and_stays_out_of_the_mirror(site, tmp_path):
    before = mirror(tmp_path)
    with open_for_reading(tmp_path) as store:
        assert checks.last_check(store) is None
        checks.save(store, CHECK, {URL: Screenshots(None, b"copy")})
        assert checks.last_check(store) == CHECK
        assert checks.last_check(store).faults[0].place is Place.FILE
        assert checks.screenshots(store, URL) == Screenshots(None, b"copy")
    assert mirror(tmp_path) == before


def test_a_check_is_current_until_a_file_changes(site, tmp_path):
    with open_for_reading(tmp_path) as store:
        check = replace(CHECK, mirror_state=checks.mirror_state(store))
    for text, is_current in (("The harbour in winter", True), ("The harbour in winter and spring", False)):
        site.routes["/"] = page(text)
        update(tmp_path)
        with open_for_reading(tmp_path) as store:
            assert checks.is_current(store, check) is is_current


def test_screenshots_are_bounded_in_number_and_size(site, tmp_path):
    urls = [f"{URL}{number}" for number in range(checks.MOST_PICTURED_PAGES + 1)]
    pictures = dict.fromkeys(urls, Screenshots(b"x" * (checks.LARGEST_SCREENSHOT + 1), b"copy"))
    with open_for_reading(tmp_path) as store:
        checks.save(store, replace(CHECK, samples=tuple(Sample(url, "", 1) for url in urls)), pictures)
        assert checks.screenshots(store, urls[-2]) == Screenshots(None, b"copy")
        assert checks.screenshots(store, urls[-1]) == Screenshots()


def test_a_damaged_record_counts_as_no_check(site, tmp_path):
    (tmp_path / ".archiver" / checks.FILE_NAME).write_bytes(b"PK damaged")
    with open_for_reading(tmp_path) as store:
        assert checks.last_check(store) is None
        assert checks.screenshots(store, URL) == Screenshots()
