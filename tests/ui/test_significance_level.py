import pytest

from tests.reference import EXAMPLES


@pytest.mark.parametrize(("title", "start"), [("Arcs", "search"), ("Confidence", "start")])
def test_the_level_shows_only_for_pc_and_is_recorded(user, title, start):
    user.drop(EXAMPLES / "commuters.csv")
    user.accept()
    user.command("learn")
    page = user.page(title)
    assert not page.significance.isVisible()
    user.choose(page.method, "PC-stable")
    user.choose(page.significance, "α = 0.05")
    if title == "Confidence":
        page.resamples.setValue(2)
    user.press(getattr(page, start))
    assert page.significance.isVisible() and page.proposal.arcs
    assert "Significance level 0.05" in page.proposal.method
