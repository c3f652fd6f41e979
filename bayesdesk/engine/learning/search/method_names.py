"""The search methods by name: the title, and module:function. A new method is a module and a line here."""

DEFAULT_SIGNIFICANCE = 0.01

METHODS = {
    "auto": ("Auto", "methods:auto"),
    "hill-climb": ("Hill climbing", "hill_climbing:hill_climb"),
    "tabu": ("Tabu search", "hill_climbing:tabu"),
    "chow-liu": ("Chow-Liu tree", "chow_liu:chow_liu"),
    "pc": ("PC-stable", "pc:pc_stable"),
    "exact": ("Exact optimum", "optimum:optimum"),
}
