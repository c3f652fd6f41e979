import pytest
from PySide6.QtCore import QPoint

from bayesdesk.project.edits import card_edits


@pytest.fixture
def blanket(user):
    user.example("Burglary")
    user.select("Burglary")
    user.keys("B")
    assert user.visible_names() == {"Burglary", "Earthquake", "Alarm"} and "3 of 5" in user.window.blanket.text.text()
    return user


def test_hidden_nodes_cannot_be_selected_and_esc_brings_them_back(blanket):
    user, shown = blanket, blanket.visible_names()
    assert sum(arc.isVisible() for arc in user.scene.arcs.values()) == 2 and not user.document.modified
    user.canvas.set_zoom(0.3)
    for select in (lambda: user.drag(QPoint(2, 2), user.canvas.rect().bottomRight()), lambda: user.keys("Ctrl+A")):
        select()
        assert set(user.network.names_of(user.document.selection.nodes)) == shown
    assert all(name in user.svg() for name in user.network.names) and user.visible_names() == shown
    user.keys("Esc")
    assert len(user.visible_names()) == 5 and not user.window.blanket.isVisible()


def test_the_blanket_follows_edits_and_ends_with_its_node(blanket):
    blanket.click_arc("Earthquake", "Alarm")
    blanket.keys("Del")
    assert blanket.visible_names() == {"Burglary", "Alarm"}
    blanket.delete("Burglary")
    assert len(blanket.visible_names()) == 4


def test_a_scattered_blanket_is_drawn_together_and_the_layout_is_left_alone(user):
    user.example("Burglary")
    user.document.edit("Move", card_edits.move, {user.network.ids["Earthquake"]: (9000, 9000)})
    project, whole = user.document.project, user.svg()
    user.document.select([user.network.ids["Burglary"]])
    user.keys("B")
    assert user.canvas.zoom > 0.6 and "drawn together" in user.window.blanket.text.text()
    user.drag(user.at("Alarm"), user.at("Alarm", 60))
    assert "Show all nodes" in user.message and user.document.project is project
    assert sorted(user.svg().splitlines()) == sorted(whole.splitlines())
    user.keys("Left")
    positions = {node: card.pos().toTuple() for node, card in user.scene.cards.items()}
    assert len(user.visible_names()) == 5 and positions == user.document.project.diagram.positions


def test_finding_a_hidden_node_shows_all(blanket):
    blanket.keys("Ctrl+F")
    blanket.type("mary")
    assert len(blanket.visible_names()) == 5
