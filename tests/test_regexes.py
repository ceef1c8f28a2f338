import gc
import pickle
import re

import pytest

import archiver.crawl.runner  # noqa: F401  # it loads the modules that have such patterns
from archiver.regexes import LazyPattern, regex


def test_a_pattern_is_compiled_only_when_it_is_used():
    broken = regex("(")
    with pytest.raises(re.error):
        broken.search("text")


def test_it_keeps_its_flags_also_in_another_process():
    pattern = pickle.loads(pickle.dumps(regex(rb"a+", re.IGNORECASE)))
    assert (pattern.findall(b"aA b A"), pattern.pattern) == ([b"aA", b"A"], rb"a+")


def test_every_pattern_of_the_crawler_compiles():
    patterns = [found for found in gc.get_objects() if type(found) is LazyPattern and found.pattern != "("]
    assert len([pattern.groups for pattern in patterns]) > 300
