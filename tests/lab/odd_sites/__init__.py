"""Small sites, each with one habit of real sites that mirroring tools get wrong."""

from tests.lab.odd_sites import behaviour, markup, names

CASES = names.CASES | markup.CASES | behaviour.CASES
