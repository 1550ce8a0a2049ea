import re
from typing import Annotated

from sql_market_agent.evidence import Figure, Result
from sql_market_agent.evidence.markup import MARK
from sql_market_agent.finance.amounts import Amount
from sql_market_agent.finance.arithmetic import derive
from sql_market_agent.finance.calculation import CONSTANTS, NAMED, read_calculation
from sql_market_agent.tools.context import Context
from sql_market_agent.tools.definition import define

_FUNCTIONS = ", ".join(f"{name}({', '.join(named.parameters.split())})" for name, named in NAMED.items())
_NAMES = f"{_FUNCTIONS} and {', '.join(CONSTANTS)}"


@define("/calculator $96.995B / $383.285B", "/calculator 18% of 2300", "/calculator cagr(120, 310, 6)", reuse="never")
def calculator(
    context: Context,
    expression: Annotated[str, f"+ - * / ^ over figure ids and numbers such as $1.2B or 18%. Also {_NAMES}"],
) -> Result:
    """Exact arithmetic."""

    def state(amount: Amount) -> Figure:
        return context.stated(amount.written, float(amount.value), amount.unit, amount.written)

    named = set(re.findall(r"\b(?:r\d+|f\w{6})\b", expression, re.IGNORECASE))
    if named and named - _known(context).keys():  # an older handle or id
        context.recall()
    formula, inputs, unit = read_calculation(expression, _known(context) if named else {}, state)
    shown = re.sub(r"\bn\d+\b", lambda name: _shown(inputs[name[0]]), formula).replace("*", "×").replace("/", "÷")
    figure = derive(formula, inputs, label=shown, unit=unit)
    return Result(text=f"The result is {figure.mark}.", reading=shown, figures=(figure,))


def _known(context: Context) -> dict[str, Figure]:
    """The thread's figures by id, and each result's main figure by its handle."""
    known: dict[str, Figure] = {}
    for handle, result in context.results().items():
        known |= result.citable()
        if (main := MARK.search(result.text)) and main["id"] in known:
            known[handle] = known[main["id"]]
    return known


def _shown(figure: Figure) -> str:
    return figure.label if figure.source.kind == "stated" else str(figure)
