from fractions import Fraction

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st


@pytest.mark.parametrize(
    ("expression", "value", "unit"),
    [
        ("0.1 + 0.2", 0.3, "number"),
        ("120,400 million − 20,150 million", 100_250e6, "number"),
        ("$45.5B / $182B", 0.25, "number"),
        ("12% of €2.5k", 300, "EUR"),
        ("What is 60 / 15% of 200?", 2, "number"),
        ("1500 + 20%", 1800, "number"),
        ("1500 * (1 + 20%)", 1800, "number"),
        ("0.05 + 3%", 0.08, "fraction"),
        ("10% + 100", 100.1, "number"),
        ("$-5 * 2", -10, "USD"),
        ("5 + change(100, 150)", 5.5, "fraction"),
        ("4% - 50 bps", 0.035, "fraction"),
        ("3 x 4 divided by 8", 1.5, "number"),
        ("-2^2", -4, "number"),
        ("cagr(100,400,2)", 1, "fraction"),
        ("change(-50, -25)", 0.5, "fraction"),
        ("split(add_percent($1,500, 20%), 3)", 600, "USD"),
        ("average(1,000, 3,000)", 2000, "number"),
        ("round(2.675, 2)", 2.68, "number"),
    ],
)
def test_reads_what_people_type(assistant, expression, value, unit):
    (figure,) = assistant.ask(f"/calculator {expression}").figures
    assert (figure.value, figure.unit) == (value, unit)


@pytest.mark.parametrize(
    ("expression", "cause"),
    [
        ("1/0", "divides by zero"),
        ("9**9**9", "too large"),
        ("(-8) ^ 0.5", "no real value"),
        ("$5 + £4", "mixes GBP and USD"),
        ("max(100,200)", "could separate values or thousands"),
        ("1,5 + 2", "decimals with a point"),
        ("compound(100, 5, 10)", "percent sign"),
        ("__import__('os').getcwd()", "not arithmetic"),
        ("cagr(-100, -200, 3)", "not meaningful"),
        ("log(100)", "The functions are"),
        ("2 +", "not an arithmetic expression"),
        ("1 + " * 900 + "1", "longer than"),
    ],
)
def test_refuses_with_the_cause(assistant, expression, cause):
    assert cause in assistant.call("calculator", expression=expression).error


def test_takes_earlier_figures_by_id_and_by_handle(assistant):
    first = assistant.ask("/prices ACME close")
    close = first.figures[0]
    (doubled,) = assistant.ask(f"/calculator r1 + {close.mark}", thread=first.thread).figures
    assert (doubled.value, doubled.unit) == (close.value * 2, "USD")
    assert list(doubled.source.inputs.values()) == [close, close]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.integers(0, 10**9), st.integers(1, 10**7), st.sampled_from([("", 1), ("k", 10**3), (" billion", 10**9)]))
def test_is_exact_on_written_amounts(assistant, cents, divisor, scale):
    written = f"${cents // 100:,}.{cents % 100:02}{scale[0]} / {divisor:,}"
    (figure,) = assistant.call("calculator", expression=written).figures
    assert figure.value == float(Fraction(cents, 100) * scale[1] / divisor)
