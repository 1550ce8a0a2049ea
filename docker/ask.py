"""Ask a running app three questions in a browser, and check the answers: `python docker/ask.py URL`."""

import shutil
import sys

from playwright.sync_api import expect, sync_playwright

# They need no network and no model. The second runs as the SQL login, and the third in the sandbox.
ANSWERS = {
    "/calculator 18% of 2300": "414",
    "/sql SELECT 731 + 11 AS total": "742",
    "/python pd.Series([120, 345]).sum()": "465",
}

with sync_playwright() as playwright:
    program = shutil.which("chromium") or shutil.which("google-chrome")
    page = playwright.chromium.launch(executable_path=program).new_page()
    page.goto(sys.argv[1])
    for question, answer in ANSWERS.items():
        box = page.get_by_test_id("stChatInputTextArea")
        box.fill(question, timeout=90_000)
        box.press("Enter")
        newest = page.locator(".st-key-turns > :last-child [class*=st-key-text-] .evidence")
        expect(newest).to_contain_text(answer, timeout=90_000)
        print(question, "gave", answer)
