"""Import a messy survey of 100,000 rows and 40 columns, prepare it, and learn from it."""

import numpy as np
from PySide6.QtCore import QPointF

from bayesdesk.ui.shell.window import MainWindow
from tests.user import CONTROL

ROWS = 100_000
RATINGS = ["Médiocre", "Bien", "Excellent"]


def write_survey(path):
    rng = np.random.default_rng(0)
    age, member = rng.integers(18, 90, ROWS), rng.random(ROWS) < 0.4
    columns = {
        "Id": np.arange(1, ROWS + 1).astype(str),
        "Âge": np.where(rng.random(ROWS) < 0.02, "-99", age.astype(str)),
        "Revenu": np.char.replace((20 + age / 2 + rng.normal(0, 4, ROWS)).round(2).astype(str), ".", ","),
        "Membre": np.where(member, rng.choice(["Yes", "Y"], ROWS), "No"),
        "Note": np.array(RATINGS)[rng.binomial(2, np.where(member, 0.8, 0.3))],
        "Voiture": rng.choice(["None", "One", "Two"], ROWS),
        "Avis": np.char.add('"très bien; visite ', np.char.add(rng.integers(10**6, size=ROWS).astype(str), '"')),
        **{f"Q{number}": rng.integers(1, 4, ROWS).astype(str) for number in range(33)},
    }
    cells = np.array(list(columns.values()), dtype=object).T
    cells[:, 1:][rng.random((ROWS, 39)) < 0.01] = ""
    path.write_text("\n".join(["Enquête annuelle", "", ";".join(columns), *map(";".join, cells)]), "cp1252")
    return dict(zip(columns, cells.T))


def test_import_prepare_and_learn(user, tmp_path):
    cells = write_survey(tmp_path / "survey.csv")
    user.drop(tmp_path / "survey.csv")
    preview = user.dialog
    assert preview.status.text().startswith("100,000 rows, 38 of 40 columns")
    assert (preview.separator.currentText(), preview.encoding.currentText(), preview.first_row.value()) == (
        "Semicolon",
        "Western (Windows-1252)",
        3,
    )
    assert "Id: Left out" in preview.notes.toPlainText() and "Avis: Left out" in preview.notes.toPlainText()
    user.accept()
    grid, editor = user.part("Data").grid, user.part("Data").editor
    assert user.network.states("Voiture") == ["None", "One", "Two"]
    assert user.document.project.dataset.values("Revenu")[0] == float(cells["Revenu"][0].replace(",", "."))

    user.click_cell(grid, 0, 1)
    user.fill(editor.missing, "-99")
    assert user.document.project.dataset.columns["Âge"].blanks == np.isin(cells["Âge"], ["", "-99"]).sum()
    plot, cuts = editor.ranges.plot, user.network.node("Âge").cuts

    def on_plot(age):
        return plot.mapFromScene(plot.getViewBox().mapViewToScene(QPointF(age, 500)))

    user.drag(on_plot(cuts[0]), on_plot(30), plot.viewport())
    dragged = user.network.node("Âge").cuts
    assert abs(dragged[0] - 30) <= 1 and dragged[1] == cuts[1]

    user.click_cell(grid, 0, 3)
    user.click_cell(editor.states, 1)
    user.pick(editor.merge.menu(), "Yes")
    assert user.network.states("Membre") == ["No", "Yes"]
    user.click_cell(grid, 0, 4)
    user.click_cell(editor.states, 2)
    user.press(editor.up)
    user.press(editor.up)
    assert user.network.states("Note") == RATINGS

    user.window.workspace.show_network()
    knowledge = user.page("Knowledge")
    user.canvas.fit_all()
    for tier, names in ((1, ["Âge", "Membre"]), (2, ["Revenu", "Note"])):
        user.select(*names)
        user.fill(knowledge.tier, str(tier))
    user.draw_arc("Membre", "Note", CONTROL)
    user.draw_arc("Q1", "Q2")
    assert knowledge.rules.rows[-1] == ["Forbidden: Membre → Note"] and len(user.scene.rules.items) == 1

    before, page = user.network, user.page("Arcs")
    page.seconds.setValue(3600)
    user.press(page.search, wait=False)
    user.until(lambda: "Trying other orders" in page.proposal.summary.text())
    assert len(page.curve.panel.line.yData) > 1 and user.scene.ghosts.items and user.network is before
    user.observe("Voiture", "None", wait=False)
    user.press(user.window.job_status.stop)
    summary = page.proposal.summary.text()
    assert summary.startswith("Stopped") and "No row was dropped" in summary and "1 added and 1 removed" in summary
    user.press(page.proposal.accept)
    assert user.network.arcs == [("Âge", "Revenu")]
    user.command("undo")
    assert user.network is before
    user.command("redo")

    user.command("save", tmp_path / "survey.bayesdesk")
    prepared = user.document.project.dataset
    user.use(MainWindow())
    user.drop(tmp_path / "survey.bayesdesk")
    assert all(
        user.document.project.dataset.values(name) == prepared.values(name) for name in ("Âge", "Membre", "Note")
    )
    (tmp_path / "survey.csv").unlink()
    user.drop(tmp_path / "survey.bayesdesk")
    assert "opened without its data" in user.message and len(user.network.arcs) == 1
    assert user.document.project.knowledge.forbidden == {(user.network.ids["Membre"], user.network.ids["Note"])}
