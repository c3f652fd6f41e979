from bayesdesk.ui.panels.common.plots import Plot


def test_an_axis_keeps_its_numbers_when_the_theme_changes(user):
    plot = Plot("Sweeps", "Estimate")
    plot.setParent(user.window)
    plot.show()
    plot.setRange(xRange=(0, 5e6), yRange=(0.2, 0.6))
    user.command("dark")
    user.command("light")
    for side, value, text in (("left", 0.4, "0.4"), ("bottom", 2000, "2000")):
        axis = plot.getAxis(side)
        assert axis.tickStrings([value], axis.autoSIPrefixScale, value / 4) == [text]
