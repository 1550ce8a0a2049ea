"""A portfolio's return and risk beside a benchmark's, and each holding's part in them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sql_market_agent.errors import NoDataError
from sql_market_agent.evidence import Column, Figure, Plot, Result, Table, escape
from sql_market_agent.evidence.markup import capital, listing
from sql_market_agent.evidence.table import headed
from sql_market_agent.evidence.units import FRACTION, NUMBER
from sql_market_agent.finance import returns
from sql_market_agent.finance.portfolio import growth, return_contributions, risk_shares, tail_losses
from sql_market_agent.tools.portfolio.past import Asset, Past
from sql_market_agent.tools.prices.charts import line_series
from sql_market_agent.tools.prices.wording import when

RISK = ("total_return", "volatility", "max_drawdown", "beta", "var", "cvar")
MOST_CORRELATED = 25
FEWEST_FOR_TAILS = 60  # returns, of which the worst 5% are three days
HELD = "with today's weights restored daily"


@dataclass(frozen=True)
class Measure:
    label: str
    method: str
    compute: Callable[["pd.Series[float]"], float]  # from the growth of 1
    fewest: int = 1


MEASURES = {
    "total_return": Measure(
        "total return", "compounded daily total returns", lambda run: run.iloc[-1] / run.iloc[0] - 1
    ),
    "volatility": Measure(
        "annualised volatility", "sample deviation of daily total returns × √252", returns.volatility, 2
    ),
    "max_drawdown": Measure(
        "maximum drawdown", "deepest fall from a running peak", lambda run: returns.drawdowns(run).min()
    ),
    "var": Measure(
        "one-day 95% VaR",
        "the loss at which the worst 5% of days begin",
        lambda run: tail_losses(returns.daily_returns(run))[0],
        FEWEST_FOR_TAILS,
    ),
    "cvar": Measure(
        "one-day 95% CVaR",
        "the mean loss on the worst 5% of days",
        lambda run: tail_losses(returns.daily_returns(run))[1],
        FEWEST_FOR_TAILS,
    ),
}


def risk_part(past: Past, benchmark: Asset | None, names: Sequence[str], most_stated: int) -> Result:
    run = pd.Series(growth(past.returns, past.weights), past.closes.index)
    other = _benchmark_run(past, benchmark)
    rows: dict[str, tuple[Figure, Figure | None]] = {}
    notes = [f"{benchmark.label} has no prices for all of {past.label}."] if benchmark and other is None else []
    for name in names:
        measure = MEASURES.get(name)
        if measure and len(run) <= measure.fewest:
            notes.append(f"The {measure.label} needs {measure.fewest} days of returns. Choose a longer period.")
        elif measure:
            mine = past.figure(
                f"Portfolio {measure.label}", measure.compute(run), f"{measure.method}, {HELD}", metric=name
            )
            rows[measure.label] = mine, None if other is None else _of_benchmark(past, name, other)
        elif other is not None and (beta := _beta(past, run, other)):
            rows[f"beta against {other.name}"] = beta, None
    stated = [*rows.items()][:most_stated]
    parts = [
        f"{escape(label)} {mine.mark}" + (f" ({escape(theirs.company or '')} {theirs.mark})" if theirs else "")
        for label, (mine, theirs) in stated
    ]
    heads = ["Measure", "Portfolio", "Benchmark" if other is None else str(other.name)]
    table = headed(f"Return and risk, {past.label}", heads, [(capital(label), *pair) for label, pair in rows.items()])
    return Result(
        text=f"{capital(when(past.label))}, {HELD}: {listing(parts)}." if parts else "",
        notes=tuple(map(escape, notes)),
        figures=tuple(figure for _, pair in stated for figure in pair if figure),
        tables=(table,) if len(rows) > 1 else (),
        charts=(_rebased(past, [run.rename("Portfolio"), *([] if other is None else [other])]),),
    )


def _rebased(past: Past, runs: Sequence["pd.Series[float]"]) -> Plot:
    lines = tuple(line_series(str(run.name), run / run.iloc[0] * 100) for run in runs)
    return Plot(kind="line", title=f"Total return rebased to 100, {past.label}", unit=NUMBER, series=lines)


def _benchmark_run(past: Past, benchmark: Asset | None) -> "pd.Series[float] | None":
    """Its own closes between the portfolio's first and last."""
    if not benchmark or benchmark.closes is None:
        return None
    start = benchmark.closes.index.searchsorted(past.closes.index[0], side="right") - 1
    run = benchmark.closes.iloc[max(int(start), 0) :].loc[: past.closes.index[-1]]
    is_whole = start >= 0 and len(run) > 1 and (past.closes.index[-1] - run.index[-1]).days < 7
    return run.rename(benchmark.label) if is_whole else None


def _of_benchmark(past: Past, name: str, run: "pd.Series[float]") -> Figure | None:
    measure, symbol = MEASURES[name], str(run.name)
    if len(run) <= measure.fewest:
        return None
    figure = past.figure(f"{symbol} {measure.label}", measure.compute(run), measure.method, metric=name, company=symbol)
    ends = {"start": run.index[0].date(), "end": run.index[-1].date(), "count": len(run)}
    source = figure.source.model_copy(update=ends | {"rows": ((symbol, 1.0, run.iloc[0], run.iloc[-1]),)})
    return figure.model_copy(update={"source": source})


def _beta(past: Past, run: "pd.Series[float]", other: "pd.Series[float]") -> Figure | None:
    shared = returns.shared_returns(run, other)
    if shared.shape[1] < 3 or not shared[1].std():
        return None
    method = f"covariance of daily total returns with {other.name}'s / the variance of those, {HELD}"
    return past.figure(f"Portfolio beta against {other.name}", returns.beta(shared), method, NUMBER, metric="beta")


def contribution_part(past: Past) -> Result:
    if len(past.returns) < 2 or not (past.returns @ past.weights).std():
        raise NoDataError(
            f"There is too little movement in {past.label} to share out the risk. Choose a longer period."
        )
    own = (past.closes.iloc[-1] / past.closes.iloc[0] - 1).tolist()
    gains, risks = return_contributions(past.returns, past.weights), risk_shares(past.returns, past.weights)
    labels = [asset.label for asset in past.assets]
    gain_method = f"the holding's daily gains as a fraction of the starting value, {HELD}"
    risk_method = "weight × covariance with the portfolio / the portfolio's variance"
    best, riskiest = int(np.abs(gains).argmax()), int(risks.argmax())
    gain = past.figure(f"{labels[best]} contribution to return", gains[best], gain_method, company=labels[best])
    risk = past.figure(f"{labels[riskiest]} share of risk", risks[riskiest], risk_method, company=labels[riskiest])
    names = ("Weight", "Own return", "Contribution to return", "Share of risk")
    table = Table(
        title=f"Each holding's part, {past.label}",
        columns=(Column(name="Holding"), *(Column(name=name, unit=FRACTION) for name in names)),
        rows=tuple(zip(labels, past.weights.tolist(), own, gains.tolist(), risks.tolist(), strict=True)),
        source=past.source(f"Return: {gain_method}. Risk: {risk_method}"),
    )
    text = (
        f"{escape(labels[best])} moved the return most, by {gain.mark} of the starting value. "
        f"{escape(labels[riskiest])} has the largest share of the risk, {risk.mark}."
    )
    return Result(text=text, figures=(gain, risk), tables=(table,)) if len(labels) > 1 else Result(text="")


def correlation_part(past: Past) -> Result:
    places = past.moving[:MOST_CORRELATED]
    if len(places) < 2 or len(past.returns) < 3:
        raise NoDataError("Correlations need two priced holdings and three days of returns.")
    labels = [past.assets[place].label for place in places]
    matrix = np.atleast_2d(np.corrcoef(past.returns[:, places], rowvar=False))
    method = "Pearson correlation of daily total returns"
    ranked = sorted(zip(*np.triu_indices(len(places), 1), strict=True), key=lambda pair: -matrix[pair])
    ends = {f"{labels[i]} and {labels[j]}": matrix[i, j] for i, j in (ranked[0], ranked[-1])}
    figures = {
        pair: past.figure(f"Correlation of {pair}", value, method, NUMBER, metric="correlation")
        for pair, value in ends.items()
    }
    worded = [f"{figure.mark} for {escape(pair)}" for pair, figure in figures.items()]
    spread = worded[0] if len(worded) == 1 else f"highest at {worded[0]}, and lowest at {worded[1]}"
    rows = tuple((label, *row) for label, row in zip(labels, matrix.round(4).tolist(), strict=True))
    source = past.source(method)
    columns = (Column(name="Holding"), *(Column(name=label, unit=NUMBER) for label in labels))
    return Result(
        text=f"{capital(when(past.label))}, the correlation of daily returns was {spread}.",
        notes=(f"Correlations cover the {MOST_CORRELATED} largest holdings.",) if past.moving != places else (),
        figures=tuple(figures.values()),
        tables=(Table(title="Correlation of daily total returns", columns=columns, rows=rows, source=source),),
    )
