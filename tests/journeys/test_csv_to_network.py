"""From a CSV file to a network that another tool opens."""

import numpy as np
import pytest

import bayesdesk as bd
from tests import reference
from tests.reference import EXAMPLES


@pytest.fixture(params=["coronary", "example"])
def table(request):
    """The file, a finding, and how many rows it has."""
    if request.param == "example":
        return EXAMPLES / "commuters.csv", ("Late", "yes"), 2000
    return request.getfixturevalue("corpus") / "tables" / "coronary.csv", ("Pressure", ">140"), 1841


def test_from_a_csv_file_to_an_exported_network(user, table, tmp_path):
    pytest.importorskip("pyagrum")
    path, (observed, state), rows = table
    user.drop(path)
    assert user.dialog.status.text().startswith(f"{rows:,} rows")
    user.accept()
    assert user.part("Data").grid.isVisible() and user.part("Data").grid.model().rowCount() == rows

    user.press(user.window.toolbar.widgetForAction(user.window.commands["learn"]))
    arcs = user.network.arcs
    assert user.canvas.isVisible() and arcs == bd.learn_structure(bd.read_data(path)).arcs
    assert user.canvas.visible_area().contains(user.scene.bounds())

    user.observe(observed, state)
    user.click_arc(*arcs[0])
    user.keys("Del")
    assert user.network.arcs == arcs[1:]
    user.press(user.page("Tables").fit_all)
    child = arcs[0][1]
    np.testing.assert_allclose(
        user.network.table(child), bd.learn_parameters(user.network, bd.read_data(path)).table(child)
    )

    user.command("export.bif", tmp_path / "out.bif")
    identifiers = dict(zip(user.network.names, bd.read_network(tmp_path / "out.bif").names))
    evidence = {identifiers[observed]: user.network.states(observed).index(state)}
    theirs = reference.agrum_posteriors(tmp_path / "out.bif", evidence)
    for name, identifier in identifiers.items():
        np.testing.assert_allclose(user.card(name).belief, theirs[identifier], atol=1e-6)
