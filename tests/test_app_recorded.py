"""The app on real companies' recorded data. It is collected only where the recordings are."""

from datetime import date

import pytest
from playwright.sync_api import expect

from tests.browser import CHART, MODEL_PATIENCE_MS

pytestmark = pytest.mark.browser


@pytest.mark.model
def test_the_embedded_model_analyses_a_stock(app, replay):
    app.start(as_of=date(2024, 12, 9))
    answer = app.ask("Analyze the last 100 days of MRNA stock prices", MODEL_PATIENCE_MS)
    for number in ("67.71", "63.93", "22.36", "90.38"):
        expect(answer.locator("a.figure", has_text=number).first).to_be_visible()
    expect(answer.locator(CHART)).to_be_visible()


def test_free_cash_flow_opens_down_to_the_capex_row_of_the_filing(app, replay):
    app.start(as_of=date(2024, 1, 31))
    app.ask("/financials Apple free cash flow FY2023").locator("a.figure", has_text="$99,584M").first.click()
    expect(app.dialog.locator(".worked")).to_contain_text("$110,543M − $10,959M")

    app.click(app.dialog.get_by_text("$10,959M").first)
    for fact in ("PaymentsToAcquirePropertyPlantAndEquipment", "2022-09-25 to 2023-09-30", "0000320193-23-000106"):
        expect(app.dialog).to_contain_text(fact)
    expect(app.dialog.locator("a[href^='https://www.sec.gov/']").first).to_be_visible()
    row = app.dialog.locator("tr.cited")
    expect(row).to_contain_text("Payments for acquisition of property, plant and equipment")
    expect(row.locator("mark")).to_contain_text("10,959")
    expect(row).to_be_in_viewport()
