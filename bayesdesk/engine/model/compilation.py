"""From the model that a user drew to the plain network that every engine sees. This is the only way there."""

from collections.abc import Collection, Mapping

from bayesdesk.engine.model.evidence import Evidence, by_id
from bayesdesk.engine.model.interventions import intervened_on
from bayesdesk.engine.model.network import Network
from bayesdesk.text.errors import BayesDeskError
from bayesdesk.text.translation import tr


def compile_network(network: Network, evidence: Evidence, intervened: Collection[int]) -> Network:
    """A network of chance nodes, with the same ids, in which the `intervened` nodes are set to their findings."""
    return intervened_on(network, evidence, intervened)


def compile_query(
    network: Network, evidence: Mapping[str, object] | None, do: Mapping[str, object] | None
) -> tuple[Network, Evidence, Collection[int]]:
    """From findings and interventions by name: the compiled network, all findings, and the nodes intervened on."""
    findings, settings = by_id(network, evidence), by_id(network, do)
    if both := findings.keys() & settings.keys():
        raise BayesDeskError(
            tr("{name} cannot be both observed and intervened on.", name=network.nodes[both.pop()].name)
        )
    return compile_network(network, settings, settings), findings | settings, settings.keys()
