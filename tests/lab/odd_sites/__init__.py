"""Small sites, each with one habit of real sites that mirroring tools get wrong."""

from tests.lab.odd_sites import behaviour, habits, markup, names, other_shapes, scripted

CASES = names.CASES | markup.CASES | behaviour.CASES | habits.CASES | other_shapes.CASES | scripted.CASES
