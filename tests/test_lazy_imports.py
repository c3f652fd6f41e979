import pickle
import sys

import pytest

import bayesdesk as bd
from bayesdesk.engine.model.network import Network
from bayesdesk.lazy import lazy_imports


def test_a_module_is_loaded_when_its_name_is_first_used(tmp_path, monkeypatch):
    (tmp_path / "slow_module.py").write_text("class Thing:\n    size = 3\n")
    monkeypatch.syspath_prepend(tmp_path)
    with lazy_imports():
        from slow_module import Thing, misspelled
    copy = pickle.loads(pickle.dumps(Thing))
    assert "slow_module" not in sys.modules
    assert isinstance(copy(), Thing) and not isinstance(3, Thing) and Thing.size == 3
    with pytest.raises(AttributeError, match="misspelled"):
        misspelled()


def test_public_names_are_the_real_objects():
    assert bd.Network is Network and dir(bd) == sorted(bd.__all__)
    assert all(getattr(bd, name).__name__ == name for name in bd.__all__)
