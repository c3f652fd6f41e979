import pickle

import pytest

import bayesdesk as bd

NETWORK = bd.build_network({"a": ("no", "yes")}, [])


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: bd.infer("asia.bif"), "“network” must be a network.* a str"),
        (lambda: bd.infer(NETWORK, ["a"]), "“evidence” must be a dictionary"),
        (lambda: bd.gibbs(NETWORK, do="a"), "“do” must be a dictionary"),
        (lambda: bd.learn_structure({"a": ["no"]}), "“data” must be a dataset.* a dict"),
        (lambda: bd.learn_parameters(bd.simulate(NETWORK, 5), NETWORK), "“network” must be a network.* a Dataset"),
        (lambda: bd.write_network("a.bif", NETWORK), "“network” must be"),
    ],
)
def test_an_argument_of_the_wrong_kind_is_refused_by_name(call, words):
    with pytest.raises(bd.BayesDeskError, match=words):
        call()


def test_public_functions_can_be_sent_to_other_processes():
    assert all(pickle.loads(pickle.dumps(getattr(bd, name))) is getattr(bd, name) for name in bd.__all__)
