import pytest

import bayesdesk as bd
from tests.graphs import CHAIN, number_chain
from tests.numeric import edges


@pytest.mark.parametrize("seed", range(3))
def test_a_curved_chain_with_a_blank_middle_is_a_chain(seed):
    """Its draws are never quite right, and leave the ends a little dependent."""
    assert edges(bd.learn_structure(number_chain("curved", seed, blanks=1 / 3)).arcs) == CHAIN


@pytest.mark.parametrize("seed", range(3))
def test_resamples_of_it_do_not_join_the_ends(seed):
    found = bd.arc_confidence(number_chain("curved", seed, blanks=1 / 3), 10, seed=seed).arcs
    assert edges(arc for arc, (strength, _) in found.items() if strength > 0.2) == CHAIN
