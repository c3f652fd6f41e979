"""A derivation written out, as plain text or as LaTeX."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bayesdesk.engine.analysis.elimination_steps import Elimination, Factor, Step
from bayesdesk.engine.inference.conditional_gaussian import Mixture
from bayesdesk.engine.model.evidence import Likelihood
from bayesdesk.engine.model.network import Node
from bayesdesk.text.numerals import decimal, from_log
from bayesdesk.text.tex import tex
from bayesdesk.text.translation import tr
from bayesdesk.text.wording import counted, listed

_MOST_FACTORS = 40
_FACTORS_ON_A_LINE = 3
_DIGITS = 6


@dataclass(frozen=True)
class Section:
    """`nodes` are those that it is about. The first row of `table` holds its headings."""

    title: str
    remark: str = ""
    formula: str = ""
    table: Sequence[Sequence[str]] = ()
    nodes: Sequence[int] = ()

    def __str__(self) -> str:
        return "\n".join(filter(None, [self.title, self.remark, self.formula, *map("\t".join, self.table)]))


class _Notation:
    def __init__(self, derivation: Elimination, is_latex: bool) -> None:
        self._findings, self._target, self._is_latex = derivation.findings, derivation.target, is_latex
        self.bar, self.like = (r" \mid ", r" &\propto ") if is_latex else (" | ", " ∝ ")
        self.equals = " &= " if is_latex else " = "

    def word(self, text: str) -> str:
        return rf"\text{{{tex(text)}}}" if self._is_latex else text

    def node(self, node: Node) -> str:
        found = None if node is self._target else self._findings.get(node.id)
        if isinstance(found, float):
            return f"{self.word(node.title)} = {self.word(decimal(found, _DIGITS))}"
        if isinstance(found, Likelihood) and found.observed is not None:
            return f"{self.word(node.title)} = {self.word(node.states[found.observed])}"
        return self.word(node.title)

    def factor(self, factor: Factor) -> str:
        head = f"f_{{{factor.head[1:]}}}" if self._is_latex and factor.head[0] == "f" else factor.head
        about, given = (", ".join(map(self.node, nodes)) for nodes in (factor.about, factor.given))
        return f"{head}({about}{self.bar * bool(given)}{given})"

    def product(self, factors: Sequence[Factor], summed: Sequence[Node] = ()) -> str:
        terms = [self.factor(factor) for factor in factors[:_MOST_FACTORS]] or ["1"]
        names = ", ".join(self.word(node.title) for node in summed[:8])
        if not self._is_latex:
            product, nodes = (
                " · ".join(terms + ["…"] * (len(factors) > _MOST_FACTORS)),
                names + ", …" * (len(summed) > 8),
            )
            return tr("Σ over {nodes} of  {product}", nodes=nodes, product=product) if summed else product
        terms += [r"\cdots"] * (len(factors) > _MOST_FACTORS)
        lines = (r" \, ".join(terms[at : at + _FACTORS_ON_A_LINE]) for at in range(0, len(terms), _FACTORS_ON_A_LINE))
        more = r", \dots" * (len(summed) > 8)
        return rf"\sum_{{{names}{more}}} " * bool(summed) + " \\\\\n  &\\quad \\times ".join(lines)

    def posterior(self, nodes: Sequence[Node], formula: str) -> str:
        """Empty where a continuous target leaves no states to ask about."""
        given = self.bar + self.word(tr("findings")) if self._findings else ""
        return f"P({', '.join(self.word(node.title) for node in nodes)}{given}){self.like}{formula}" if nodes else ""


def sections(derivation: Elimination, is_latex: bool = False) -> list[Section]:
    """Only the formulas differ between the two notations."""
    write, (*steps, last) = _Notation(derivation, is_latex), derivation.steps
    summed = [step.node for step in steps if step.node]
    found = [
        Section(
            tr("Factorise"),
            tr("The joint distribution is the product of the tables, with the findings filled in.")
            + (" " + tr("L weighs the states of a node with a partial finding."))
            * any(f.head == "L" for f in derivation.factors),
            write.posterior(last.result.free, write.product(derivation.factors, summed)),
            nodes=[node.id for factor in derivation.factors for node in factor.about if node.id >= 0],
        ),
        _irrelevant(derivation),
    ]
    if derivation.is_summary:
        remark = tr(
            "{nodes} are summed out, in the order {names}. The largest product has {largest:,} "
            "cells. That is too much to show table by table.",
            nodes=counted(len(steps), "node"),
            names=listed((n.title for n in summed), most=12),
            largest=derivation.largest,
        )
        found.append(Section(tr("Sum out the rest"), remark))
    else:
        found += (_step(write, step) for step in derivation.steps)
    return [*found, _conclusion(derivation, write)]


def _irrelevant(derivation: Elimination) -> Section:
    groups = (derivation.barren, derivation.separated, derivation.constant)
    barren, separated, constant = (listed((node.title for node in each), most=12) for each in groups)
    remarks = [
        tr("{nodes}: no ancestor of the target or of a finding, so the tables sum to 1.", nodes=barren) * bool(barren),
        tr("{nodes}: d-separated from the target, so the tables make a constant that cancels.", nodes=separated)
        * bool(separated),
        tr("{nodes}: the finding counts, but its own table is a constant that cancels.", nodes=constant)
        * bool(constant),
    ]
    ids = [node.id for node in (*derivation.barren, *derivation.separated)]
    return Section(
        tr("Leave out what is irrelevant"), " ".join(remarks).strip() or tr("Every node matters."), nodes=ids
    )


def _rows(nodes: Sequence[Node], headings: Sequence[str], *columns: Sequence[str]) -> list[list[str]]:
    states = itertools.product(*(node.states for node in nodes))
    return [[*(node.title for node in nodes), *headings], *([*at, *cells] for at, *cells in zip(states, *columns))]


def _step(write: _Notation, step: Step) -> Section:
    result, summed = step.result, [step.node] if step.node else []
    values = [from_log(value, _DIGITS) for value in np.ravel(np.asarray(result.logs)).tolist()]
    return Section(
        tr("Sum out {node}", node=step.node.title) if step.node else tr("Multiply what is left"),
        formula=write.factor(result) + write.equals + write.product(step.factors, summed),
        table=_rows(result.free, [result.head], values),
        nodes=[node.id for node in (*summed, *result.free) if node.id >= 0],
    )


def _conclusion(derivation: Elimination, write: _Notation) -> Section:
    result, posterior, target = derivation.steps[-1].result, derivation.posterior, derivation.target
    remark = tr("These are the numbers on the card.")
    if isinstance(posterior, Mixture):
        remark = tr(
            "Given these nodes and the findings, {target} is normal. The mixture has mean {mean} and "
            "variance {variance}.",
            target=target.title,
            mean=decimal(posterior.mean, _DIGITS),
            variance=decimal(posterior.variance, _DIGITS),
        )
        noise = 1e-12 * np.sqrt(posterior.variances)
        parts = (posterior.weights, np.where(np.abs(posterior.means) > noise, posterior.means, 0), posterior.variances)
        columns = ([decimal(float(f"{value:.12g}"), _DIGITS) for value in each] for each in parts)
        table = (
            [] if derivation.is_summary else _rows(result.free, [tr("Weight"), tr("Mean"), tr("Variance")], *columns)
        )
    elif result.logs is None:
        table = _rows([target], [tr("Posterior")], [decimal(share, _DIGITS) for share in posterior])
    else:
        total = float(np.logaddexp.reduce(result.logs))
        remark = tr("Divide each value by their sum, {total}.", total=from_log(total, _DIGITS)) + " " + remark
        values, shares = ([from_log(each - shift, _DIGITS) for each in result.logs.tolist()] for shift in (0, total))
        table = _rows([target], [result.head, tr("Posterior")], values, shares)
    return Section(tr("Normalise"), remark, write.posterior(result.free, write.factor(result)), table, [target.id])


def latex(derivation: Elimination) -> str:
    """For a document that loads amsmath."""
    parts = []
    for section in sections(derivation, is_latex=True):
        parts.append(rf"\paragraph{{{tex(section.title)}.}} {tex(section.remark)}".strip())
        if section.formula:
            parts.append(f"\\begin{{align*}}\n  {section.formula}\n\\end{{align*}}")
        if section.table:
            head, *rows = ("  " + " & ".join(f"{{{tex(cell)}}}" for cell in row) + r" \\" for row in section.table)
            body = "\n".join([rf"\begin{{tabular}}{{{'l' * len(section.table[0])}}}", head + r" \hline", *rows])
            parts.append(f"\\begin{{center}}\n{body}\n\\end{{tabular}}\n\\end{{center}}")
    return "\n".join(parts) + "\n"
