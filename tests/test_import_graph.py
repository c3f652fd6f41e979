import grimp
import networkx as nx


def test_no_modules_import_each_other_in_a_cycle():
    """Lazy imports count. import-linter holds the order of the packages."""
    graph = grimp.build_graph("bayesdesk", cache_dir=None)
    imports = nx.DiGraph({module: graph.find_modules_directly_imported_by(module) for module in graph.modules})
    assert [group for group in nx.strongly_connected_components(imports) if len(group) > 1] == []
