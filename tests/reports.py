"""Made-up companies' reports, in the shape of the SEC's company facts."""

from collections import defaultdict
from datetime import date, timedelta

from dateutil.relativedelta import relativedelta

MILLION = 10**6
# Each flow in a quarter, as a part of that quarter's revenue.
FLOWS = {
    "Revenues": 1,
    "CostOfRevenue": 0.6,
    "OperatingIncomeLoss": 0.3,
    "NetIncomeLoss": 0.25,
    "NetCashProvidedByUsedInOperatingActivities": 0.4,
    "PaymentsToAcquirePropertyPlantAndEquipment": 0.1,
    "DepreciationDepletionAndAmortization": 0.05,
    "PaymentsOfDividends": 0.05,
}
INCOME = ("Revenues", "CostOfRevenue", "OperatingIncomeLoss", "NetIncomeLoss")
# Each balance, as a multiple of that quarter's revenue.
BALANCES = {
    "Assets": 10,
    "AssetsCurrent": 4,
    "LiabilitiesAndStockholdersEquity": 10,
    "StockholdersEquity": 6,
    "CashAndCashEquivalentsAtCarryingValue": 1,
    "InventoryNet": 0.5,
    "AccountsPayableCurrent": 0.3,
    "LongTermDebtNoncurrent": 2,
}
SHARES = 100 * MILLION


def quarter_revenue(year, quarter):
    """FY2022 is 310 + 320 + 330 + 340 = 1,300 million, and each year adds 400."""
    return ((year - 2019) * 100 + quarter * 10) * MILLION


class Filer:
    """Files three 10-Qs and a 10-K a year, each with its comparatives, as real companies do."""

    def __init__(self, cik, name, year_end=date(2019, 12, 31), last=(2025, 1), splits=None, ends=None):
        """`year_end` closes the year that the company calls 2019. `ends` replaces some (year, quarter) ends."""
        self.cik, self.name, self.splits = cik, name, splits or {}
        self._year_end, self._ends = year_end, ends or {}
        self.rows = defaultdict(list)
        for place in [(year, quarter) for year in range(2021, 2026) for quarter in (1, 2, 3, 4)]:
            if place <= last:
                self._file(*place)

    def end(self, year, quarter):
        year, quarter = (year - 1, 4) if quarter == 0 else (year, quarter)
        months = (year - 2019) * 12 + quarter * 3 - 12
        return self._ends.get((year, quarter), self._year_end + relativedelta(months=months, day=31))

    def filed(self, year, quarter):
        return self.end(year, quarter) + timedelta(days=50 if quarter == 4 else 30)

    def add(self, tag, value, span, report, unit="USD", form=None):
        """`span` is (year, quarter) for a balance, or (year, first quarter, last). `report` is (year, quarter)."""
        year, *quarters = span
        row = {"end": str(self.end(year, quarters[-1])), "val": value, "fy": report[0]}
        if len(quarters) == 2:
            row["start"] = str(self.end(year, quarters[0] - 1) + timedelta(days=1))
        accession = f"{self.cik:010}-{report[0] % 100}-{report[1] + 10 * bool(form):06}"
        form = form or ("10-K" if report[1] == 4 else "10-Q")
        self.rows[tag, unit].append(row | {"accn": accession, "form": form, "filed": str(self.filed(*report))})

    def restate(self, tag, factor, year, since):
        """Scale a year's values in the reports from one on."""
        for row in self.rows[tag, "USD"]:
            in_year = str(self.end(year, 0)) < row["end"] <= str(self.end(year, 4))
            if in_year and row["filed"] >= str(self.filed(*since)):
                row["val"] *= factor

    def drop(self, *tags):
        for key in [key for key in self.rows if key[0] in tags]:
            del self.rows[key]

    def retag(self, old, new):
        self.rows[new, "USD"] = self.rows.pop((old, "USD"))

    def body(self):
        facts = defaultdict(lambda: defaultdict(lambda: {"units": {}}))
        for (tag, unit), rows in self.rows.items():
            taxonomy, _, name = tag.rpartition(":")
            facts[taxonomy or "us-gaap"][name]["units"][unit] = rows
        return {"cik": self.cik, "entityName": self.name, "facts": facts}

    def serve(self, world):
        world.serve(rf"companyfacts/CIK{self.cik:010}", lambda _: self.body())
        return self

    def _file(self, year, quarter):
        report, shares = (year, quarter), SHARES
        for day, ratio in self.splits.items():
            shares *= ratio if day <= str(self.filed(*report)) else 1
        for shown in range(year - (2 if quarter == 4 else 1), year + 1):
            for first in {1} if quarter == 4 else {1, quarter}:
                span = (shown, first, quarter)
                revenue = sum(quarter_revenue(shown, each) for each in range(first, quarter + 1))
                for tag in FLOWS if first == 1 else INCOME:
                    self.add(tag, round(revenue * FLOWS[tag]), span, report)
                self.add("EarningsPerShareDiluted", round(revenue / 4 / shares, 2), span, report, "USD/shares")
                self.add("WeightedAverageNumberOfSharesOutstandingBasic", shares, span, report, "shares")
        for place in (report, (year - 1, 4)):
            for tag, multiple in BALANCES.items():
                self.add(tag, round(quarter_revenue(*place) * multiple), place, report)
