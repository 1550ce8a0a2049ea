"""The parts of a `portfolio` answer beyond its value, each worked out when it is asked for."""

from collections.abc import Callable, Sequence
from functools import cache

from sql_market_agent.errors import NoDataError, ServiceError
from sql_market_agent.evidence import Result, escape
from sql_market_agent.finance.periods import Period
from sql_market_agent.finance.window import day_of
from sql_market_agent.market.companies import as_symbol
from sql_market_agent.market.market import Market
from sql_market_agent.market.positions import Portfolio, Position
from sql_market_agent.market.prices import price_history
from sql_market_agent.tools.portfolio.exposure import concentration_part, sector_part
from sql_market_agent.tools.portfolio.holdings import share_of
from sql_market_agent.tools.portfolio.past import Asset, Past, assets_of, in_currency, past_of
from sql_market_agent.tools.portfolio.risk import RISK, contribution_part, correlation_part, risk_part
from sql_market_agent.tools.portfolio.scenarios import AIMS, replay_part, reweighting_part
from sql_market_agent.tools.prices.tool import default_benchmark

MAIN_RISKS = 3
TABLED = ("contributions", "replays")


class Analysis:
    """The parts that need more than today's prices. One that can't be given leaves its reason in `gaps`."""

    def __init__(self, market: Market, held: Portfolio, period: Period, benchmark: str | None, is_brief: bool) -> None:
        """A brief analysis states its main figures, and leaves the rest to its tables."""
        self.market, self.held, self.period = market, held, period
        self.is_brief = is_brief
        self.gaps: list[str] = []
        self.failed = False
        self._past: Past | None = None
        self._assets: Sequence[Asset] = ()
        self._benchmark = cache(lambda: self._load_benchmark(benchmark or default_benchmark(market)))

    def part(self, section: str, asked: Sequence[str]) -> Result:
        if self.held.total <= 0:
            self.gaps.append("There are no weights, since the holdings that can be valued add up to nothing or less.")
            return Result(text="")
        makers: dict[str, Callable[[], Result]] = {
            "concentration": lambda: concentration_part(self.held, self.is_brief),
            "sectors": lambda: sector_part(self.market, self.held, self.is_brief),
            "risk": lambda: self._risk([name for name in asked if name in RISK]),
            "contributions": lambda: contribution_part(self.past()),
            "correlations": lambda: correlation_part(self.past()),
            "replays": lambda: replay_part(self.assets(), self._benchmark(), self.market.today),
            "weights": lambda: reweighting_part(self.past(), [aim for aim in AIMS if aim in asked]),
        }
        try:
            part = makers[section]()
        except NoDataError as error:
            self.gaps.append(str(error))
            return Result(text="")
        return part.model_copy(update={"text": "", "figures": ()}) if self.is_brief and section in TABLED else part

    def assets(self) -> list[Asset]:
        self._assets = self._assets or assets_of(self.held)
        return [*self._assets]

    def past(self) -> Past:
        self._past = self._past or past_of(self.market, self.assets(), self.period)
        return self._past

    def _load_benchmark(self, words: str) -> Asset | None:
        try:
            history = price_history(self.market, as_symbol(self.market, words))
        except (NoDataError, ServiceError) as error:
            self.gaps.append(f"There is no benchmark. {error}")
            self.failed |= isinstance(error, ServiceError)
            return None
        self.gaps += [history.caveat] if history.caveat else []
        return Asset(history.symbol, in_currency(self.held, history), ())

    def caveats(self) -> Result:
        """What the figures for return and risk leave out."""
        notes = [*map(escape, [*(self._past.notes if self._past else ()), *self.gaps])]
        if not (covered := self._covered_part()):
            return Result(text="", notes=tuple(notes))
        share = share_of(self.held, "Holdings in the figures for return and risk", covered)
        note = f"Return and risk cover {share.mark} of the value: the priced holdings and cash."
        return Result(text="", notes=(note, *notes), figures=(share,))

    def _covered_part(self) -> list[Position]:
        """The positions that return and risk are measured on, unless that is all of them."""
        covered = [one for asset in (self._past.assets if self._past else self._assets) for one in asset.positions]
        return covered if len(covered) < sum(bool(position.value) for position in self.held.positions) else []

    def _risk(self, names: list[str]) -> Result:
        part = risk_part(self.past(), self._benchmark(), names, MAIN_RISKS if self.is_brief else len(names))
        if part.text and self._covered_part():
            return part.model_copy(update={"text": f"For the part with prices, {part.text[0].lower()}{part.text[1:]}"})
        return part

    def reading(self) -> str:
        labels = [position.label for position in self.held.positions]
        whose = self.held.holdings.file or ", ".join(labels[:6]) + ", …" * (len(labels) > 6)
        if not self._past:
            return f"{whose} · in {self.held.currency}"
        closes = self._past.closes
        when = ", ".join(dict.fromkeys([self._past.label, f"{day_of(closes, 0)} to {day_of(closes, -1)}"]))
        return f"{whose} · in {self.held.currency} · {when}"
