"""What is done with the mouse, or with keys that are no command."""

# Where, what and how. The first few are the ones that a beginner needs.
GESTURES = (
    ("Canvas", "Add a node", "Double-click"),
    ("Canvas", "Draw an arc", "Drag from a rim"),
    ("Canvas", "Observe a state", "Click it"),
    ("Canvas", "Rule it out", "Shift-click"),
    ("Canvas", "Intervene", "Ctrl-click"),
    ("Canvas", "Zoom", "Wheel"),
    ("Canvas", "Pan", "Right-drag"),
    ("Canvas", "Observe a state of the selected node", "1 to 9"),
    ("Canvas", "Nudge the selection, or scroll", "Arrows"),
    ("Finder", "Add the node to the selection", "Shift+Enter"),
    ("Table", "Fill down", "Ctrl+D"),
    ("Any table or plot", "Export it", "Ctrl+E"),
)
BASIC = 7
