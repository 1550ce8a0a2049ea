"""The check on an analyst's prose: relative periods, the order of a movement, segments, peers and assumptions."""

import re
from datetime import date

import pytest

from sql_market_agent.checking.check import check
from sql_market_agent.checking.support import Support
from sql_market_agent.evidence import Answer, Fact, Figure, Result, Stated, Step


def reported(metric, period, end, value, unit="USD", company="ACME", name="Acme Robotics Inc."):
    label = f"{company} {metric.replace('_', ' ')}, {period}"
    about = {"company": company, "company_name": name, "metric": metric, "period": period}
    return Figure(label=label, value=value, unit=unit, source=Fact(provider="SEC"), end=end, **about)


def years(metric, *values, **fields):
    return [reported(metric, f"FY{y}", date(y, 12, 31), value, **fields) for y, value in enumerate(values, 2022)]


def assumed(words, value):
    source = Stated(by="assumption", words="A default")
    return Figure(label=f"ACME assumed {words}", value=value, unit="fraction", source=source)


QUARTERS = {"Q1 FY2024": date(2024, 3, 31), "Q3 FY2024": date(2024, 9, 30), "Q4 FY2024": date(2024, 12, 31)}
QUARTERS |= {"Q1 FY2025": date(2025, 3, 31)}
FIGURES = [
    *years("revenue", 61e9, 73e9, 68e9),
    *years("revenue_growth", 0.11, 0.197, -0.068, unit="fraction"),
    *years("net_income", 5.1e9, 8.3e9, 7.4e9),
    *years("eps_diluted", 2.15, 3.45, 3.05),
    *years("net_income", -2.6e9, -1.9e9, -1.2e9, company="BOLT", name="Bolt Motors Corp"),
    *years("revenue", 21e9, 24e9, 29e9, company="BOLT", name="Bolt Motors Corp"),
    *(
        reported("revenue", *quarter, value)
        for quarter, value in zip(QUARTERS.items(), (15e9, 17e9, 19e9, 16e9), strict=True)
    ),
    *years("revenue", 31e9, 38e9, 41e9, company="ACME North America", name="ACME North America"),
    *years("revenue", 30e9, 35e9, 27e9, company="ACME Rest Of World", name="ACME Rest Of World"),
    reported("revenue", "TTM to 2025-03-31", date(2025, 3, 31), 31e9, company="BOLT", name="Bolt Motors Corp"),
    reported("net_debt", "FY2024", date(2024, 12, 31), -4.4e9),
    reported("net_debt", "FY2024", date(2024, 12, 31), 9.6e9, company="BOLT", name="Bolt Motors Corp"),
    reported("pe_ratio", "2025-06-13", date(2025, 6, 13), 23.4, "multiple"),
    Figure(
        label="Median P/E of 3 peers of ACME",
        metric="peer_pe_ratio",
        value=33.8,
        unit="multiple",
        source=Fact(provider="SEC"),
    ),
    assumed("discount rate", 0.094),
    assumed("terminal growth", 0.025),
]
SUPPORT = Support(
    [Step(handle="r1", tool="books", args={}, result=Result(text="", figures=FIGURES))], [], date(2025, 6, 13)
)
# What must be marked is in «». Every other number must be traced.
WORDINGS = """
Last year Acme's revenue was $68B. Last year its net income was «$8.3B».
In the latest fiscal year revenue was $68B and net income «$5.1B».
This year Acme's revenue was «$73B».
Revenue was $16B last quarter, against $19B in the prior quarter and $15B a year earlier.
Revenue was «$19B» last quarter.
Revenue was $16B in Q1 FY2025, against «$17B» in the previous quarter.
Revenue of $16B in Q1 FY2025 compares with «$19B» in the year-ago quarter.
Acme earned $7.4B in FY2024, from $8.3B a year earlier and $5.1B the year before.
Acme earned $7.4B in FY2024, from «$5.1B» a year earlier.
Acme earned $5.1B in FY2022. A year later it earned $8.3B.
Acme earned $5.1B in FY2022. A year later it earned «$7.4B».
The year before, net income was $5.1B.
Acme earned $7.4B, or $3.05 a share, in FY2024, against $8.3B, or $3.45 a share, the year before.
EPS now stands at $3.05, which is below the $3.45 of its best year. EPS is currently «$3.45».
FY2023 revenue was 19.7% higher than a year earlier, and FY2024 revenue was «11%» higher than a year earlier.
Revenue fell 6.8% to $68B. Revenue fell «6.8%» to $73B. Revenue was $68B, up «19.7%».
Revenue fell from $73B to $68B, and net income rose from $5.1B to $8.3B in FY2023.
Revenue fell from $68B to «$61B».
Revenue rose from $73B to «$68B».
Revenue went from $73B to «$61B», and EPS rose to $3.45 from «$3.05».
Net income was $7.4B, down from $8.3B. Net income was $7.4B, up from «$8.3B».
Revenue peaked at $73B, up «11%», and EPS was $2.15 in FY2022.
Revenue changed for a second straight year, to «$61B» from «$73B».
Last year's revenue, $68B, fell short of the $73B that Acme managed back in FY2023.
Acme followed its 11% revenue growth in FY2022 with 19.7% the next year.
In FY2024 Acme had revenue of $68B and net income of $7.4B, against $73B and $8.3B a year earlier.
In FY2024 Acme's revenue was $68B, ahead of Bolt's «$24B».
In FY2024 revenue was $68B, against net income of «$8.3B».
Revenue ranged from $73B to $61B.
Revenue fell to $68B from $73B in FY2024, and rose to $73B from $61B in FY2022.
Revenue fell to $68B from «$73B» in FY2022.
Revenue peaked in FY2023 at $73B, then eased to $68B. Acme began FY2024 with EPS of $3.45.
Bolt's loss narrowed from $2.6B in FY2022 to $1.2B in FY2024.
FY2023 was the best year. Net income reached «$7.4B».
At «$68B», FY2023 revenue was a record.
Acme sells more than Bolt: $68B versus $29B. Acme outsells Bolt, «$29B» to «$68B».
Bolt is smaller. The business had revenue of «$68B».
North America is Acme's largest market at $41B, with $27B from the rest of the world.
Acme's revenue was «$41B», and that of North America «$27B».
Acme trades at 23.4x earnings, below the peer median of 33.8x. Acme trades at «33.8x» earnings.
We use a WACC of 9.4% and a terminal rate of 2.5%. We use a discount rate of «2.5%».
Acme trades at «12»× earnings.
Acme's FY2023 was a strong one. Revenue rose 19.7% to $73B. Net income reached «$7.4B».
Acme's FY2023 was a strong one. Net income reached $8.3B. It has since slipped to $7.4B.
Acme has grown since FY2022. Revenue was $68B, and net income was «$5.1B».
Acme had revenue of «$61B».
In FY2022 Acme's revenue was $61B. EPS was «$3.05».
Acme's revenue peaked at $73B. EPS is $3.05.
Revenue was $68B, up from «$61B». Over three years revenue has grown to $68B from $61B.
Acme's revenue went $61B, $73B and then $68B. EPS ranged between $2.15 and $3.45.
Bolt is catching up. In FY2024 revenue was «$68B».
Bolt's revenue was $29B in FY2024. Its larger rival had $68B.
Acme's revenue was $68B in FY2024, while Bolt's rose to $29B. Acme's net income was $7.4B, against «$61B».
Net income peaked at $8.3B in FY2023. It dipped to «$68B» the following year.
Revenue was $68B in FY2024. The company kept $7.4B of it.
In FY2023 Acme's revenue was $73B (vs. $24B), and in FY2024 it was $68B (vs. «$21B»).
Acme's net income rose to $8.3B in FY2023 as oil prices spiked, then fell to $7.4B in FY2024.
Bolt is catching up. Its revenue grew from $24B to $29B in FY2024, while Acme's fell to $68B.
North America revenue was «$68B» in FY2024.
North America helped lift revenue to $68B in FY2024.
FY2024 was weaker. Revenue was «$41B».
Bolt's revenue was $31B over the trailing twelve months. Its TTM revenue was «$29B».
- FY2024 revenue: $68B (Bolt: $29B)
Acme led on revenue in FY2024, $68B to $29B.
Acme's revenue of $68B is over twice Bolt's $29B. Net income was $7.4B and -$1.2B.
Net income rose to $8.3B in FY2023 before easing to «$5.1B».
Acme has net cash of $4.4B, and Bolt has «$9.6B» of net cash.
## FY2023¶**Acme**¶- Revenue: $73B¶¶**Bolt**¶- Revenue: «$29B»
**FY2022**¶Acme earned $5.1B.¶¶**FY2023**¶Revenue was $73B. EPS was «$2.15».
| | Acme | Bolt |¶|-|-|-|¶| Revenue | $68B | «$24B» |
| | Start | End |¶|-|-|-|¶| Revenue | $61B | $68B |
| | Latest year | Prior year |¶|-|-|-|¶| Revenue | $68B | $73B |¶| Net income | $7.4B | «$5.1B» |
""".strip().splitlines()


@pytest.mark.parametrize("wording", WORDINGS)
def test_only_what_is_untrue_is_marked(wording):
    checked = check(re.sub("[«»]", "", wording).replace("¶", "\n"), SUPPORT)
    answer = Answer(question="", marked=checked.marked, cited=checked.cited, thread="")
    assert answer.unverified == re.findall("«(.*?)»", wording)


def test_figures_cited_by_id_must_be_in_order_too():
    first, _, last = FIGURES[:3]
    assert not check(f"Revenue went from {first.mark} to {last.mark}.", SUPPORT).faults
    (fault,) = check(f"Revenue went from {last.mark} to {first.mark}.", SUPPORT).faults
    assert fault.endswith("the order doesn't fit")


def test_a_number_with_no_period_is_of_the_one_that_was_asked_about():
    support = Support(SUPPORT.steps, ["How did Acme do in FY2022?"], SUPPORT.today)
    assert not check("Acme earned $5.1B.", support).faults
    (fault,) = check("Acme earned $7.4B.", support).faults
    assert fault.endswith("it reads as ACME net income, FY2022, so name the period")


def test_a_number_with_no_period_may_be_of_the_last_one_fetched():
    again = Step(handle="r2", tool="books", args={}, result=Result(text="", figures=FIGURES[:1]))
    assert not check("Acme had revenue of $61B.", Support([*SUPPORT.steps, again], [], SUPPORT.today)).faults
