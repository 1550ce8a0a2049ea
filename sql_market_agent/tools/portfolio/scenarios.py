"""What if: today's holdings through past falls, and the same holdings at other weights."""

from collections.abc import Sequence
from datetime import date

from sql_market_agent.errors import NoDataError
from sql_market_agent.evidence import Cell, Column, Figure, Result, Rows, Table, escape
from sql_market_agent.evidence.markup import listing
from sql_market_agent.evidence.units import FRACTION
from sql_market_agent.finance.portfolio import FALLS, Aim, Array, Fall, growth, optimal_weights
from sql_market_agent.finance.returns import volatility
from sql_market_agent.finance.window import close_near
from sql_market_agent.tools.portfolio.holdings import MOST_SOURCE_ROWS
from sql_market_agent.tools.portfolio.past import Asset, Past, provider_of

LEAST_COVERED = 0.75  # of the priced value, for a replay to stand for the whole
MOST_OPTIMISED = 100
RETURNS_PER_HOLDING = 2
FEWEST_RETURNS = 60
MOST_STATED = 4

AIMS: dict[Aim, str] = {"min_variance": "Minimum-variance", "risk_parity": "Risk-parity"}


def replay_part(assets: Sequence[Asset], benchmark: Asset | None, today: date) -> Result:
    provider = provider_of(assets)
    rows: list[tuple[Cell, ...]] = []
    replays: dict[str, Figure] = {}
    for fall in (fall for fall in FALLS if fall.trough <= today):
        moves = [(asset, move) for asset in assets if (move := _move(asset, fall)) is not None]
        held = sum(asset.value for asset, _ in moves)
        covered = sum(abs(asset.value) for asset, _ in moves) / sum(abs(asset.value) for asset in assets)
        if covered >= LEAST_COVERED and held > 0 and not all(asset.is_cash for asset, _ in moves):
            parts = [(asset.label, asset.value / held, move) for asset, move in moves]
            replays[fall.name] = _replay("Portfolio", fall, parts, provider)
        theirs = None
        if benchmark and (move := _move(benchmark, fall)) is not None:
            theirs = _replay(benchmark.label, fall, [(benchmark.label, 1, move)], provider)
        if fall.name in replays or theirs:
            rows.append((fall.name, f"{fall.peak} to {fall.trough}", replays.get(fall.name), theirs, covered))
    if not replays:
        raise NoDataError("No past fall is replayed, since too few of the holdings have prices from then.")
    names = ("Fall", "Dates", "Portfolio", benchmark.label if benchmark else "Benchmark")
    columns = (*(Column(name=name) for name in names), Column(name="Value with prices then", unit=FRACTION))
    stated = listing(f"{figure.mark} in {name}" for name, figure in replays.items())
    partial = [name for name, *_, covered in rows if name in replays and covered != 1]
    return Result(
        text=f"Bought at the market's peak and held to its trough, today's weights would have returned {stated}.",
        notes=(f"Holdings with no prices from then are left out of {listing(map(str, partial))}.",) if partial else (),
        tables=(Table(title="Replays of past falls", columns=columns, rows=tuple(rows)),),
    )


def _move(asset: Asset, fall: Fall) -> float | None:
    if asset.closes is None:
        return 0.0
    peak, trough = close_near(asset.closes, fall.peak), close_near(asset.closes, fall.trough)
    return trough / peak - 1 if peak and trough else None


def _replay(whose: str, fall: Fall, parts: list[tuple[str, float, float]], provider: str) -> Figure:
    source = Rows(
        provider=provider,
        method="the sum of weight × total return between the two closes",
        start=fall.peak,
        end=fall.trough,
        count=len(parts),
        columns=("holding", "weight", "total return"),
        rows=tuple(parts[:MOST_SOURCE_ROWS]),
    )
    value = sum(weight * move for _, weight, move in parts)
    about = {"metric": "total_return", "period": f"{fall.peak} to {fall.trough}"}
    return Figure(
        label=f"{whose} total return in {fall.name}",
        value=value,
        unit=FRACTION,
        source=source,
        end=fall.trough,
        **about,
    )


def reweighting_part(past: Past, aims: Sequence[Aim]) -> Result:
    places = past.moving
    if not 2 <= len(places) <= MOST_OPTIMISED:
        raise NoDataError(f"Other weights are worked out for 2 to {MOST_OPTIMISED} priced holdings.")
    if len(past.returns) < (fewest := max(FEWEST_RETURNS, RETURNS_PER_HOLDING * len(places))):
        raise NoDataError(f"Other weights need {fewest} days of returns for these holdings. Choose a longer period.")
    returns, labels = past.returns[:, places], [past.assets[place].label for place in places]
    method = "skfolio, on the sample covariance of daily total returns, long only and fully invested"

    def risk(name: str, weights: Array) -> Figure:
        how = f"sample deviation of daily total returns × √252, at {name.lower()} weights"
        value = volatility(growth(returns, weights))
        return past.figure(f"Annualised volatility at {name.lower()} weights", value, how, metric="volatility")

    mixes = {AIMS[aim]: optimal_weights(returns, aim) for aim in aims}
    said, figures = [], []
    for name, weights in mixes.items():
        largest = sorted(zip(labels, weights, strict=True), key=lambda pair: -pair[1])[:MOST_STATED]
        stated = [past.figure(f"{name} weight of {label}", weight, method, company=label) for label, weight in largest]
        figures += [*stated, risk(name, weights)]
        named = listing(f"{escape(figure.company or '')} {figure.mark}" for figure in stated)
        verb = "are led by" if len(labels) > MOST_STATED else "are"
        said.append(f"{name} weights {verb} {named}, with a volatility of {figures[-1].mark}.")
    if (invested := past.weights[places].sum()) > 0:
        mixes = {"Today's": past.weights[places] / invested} | mixes
        figures.append(risk("Today's", mixes["Today's"]))
        said.append(f"At today's weights, cash aside, it is {figures[-1].mark}.")
    table = Table(
        title=f"Weights among the priced securities, fitted to {past.label}",
        columns=(Column(name="Holding"), *(Column(name=name, unit=FRACTION) for name in mixes)),
        rows=tuple(zip(labels, *(weights.tolist() for weights in mixes.values()), strict=True)),
        source=past.source(method),
    )
    note = f"These weights are fitted to {escape(past.label)}, and are no forecast."
    return Result(text=" ".join(said), notes=(note,), figures=tuple(figures), tables=(table,))
