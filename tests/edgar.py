"""EDGAR on loopback: a made-up company's list of filings, their documents, and reports to fill them with."""

from datetime import date, timedelta

PAGE_BREAK = '<hr style="page-break-after:always">'

SUPPLIERS = (
    "We depend on one foundry for our castings.",
    "A fire or strike at the foundry in Brindle would halt our assembly lines within a week.",
)
TARIFFS = (
    "Tariffs on imported steel could raise our costs.",
    "We buy most of our steel abroad. Duties have risen twice, and we may be unable to pass them on.",
)
FOUNDER = (
    "The loss of our founder would harm our designs.",
    "She draws every new model herself, and we carry no insurance on her life.",
)
PATENTS = (
    "Rivals may copy our grippers once the patents lapse.",
    "The oldest of them expires soon, and cheaper imitations are likely to follow.",
)
HACKERS = (
    "Criminals could break into our robots over the internet.",
    "Ransomware has hit other makers, and an intrusion might stop customers' warehouses.",
)


def html(*pages):
    numbered = (f"{page}<p>Acme Robotics | {number}</p>" for number, page in enumerate(pages, 1))
    return f"<html><body>{PAGE_BREAK.join(numbered)}</body></html>"


def table(*rows):
    return "<table>" + "".join(f"<tr><td>{row.replace('|', '</td><td>')}</td></tr>" for row in rows) + "</table>"


def risk_factors(risks):
    return "".join(f"<p><b>{heading}</b></p><p>{text}</p>" for heading, text in risks)


def annual_report(employees="4,210", risks=(SUPPLIERS, TARIFFS, FOUNDER, PATENTS)):
    return html(
        "<p>FORM 10-K</p>"
        + table(
            "Item 1.|Business|2",
            "Item 1A.|Risk Factors|3",
            "Item 3.|Legal Proceedings|4",
            "Item 8.|Financial Statements|4",
        ),
        "<p><b>Item 1. Business</b></p><p>We build robots that pick and pack goods in warehouses, and sell them to"
        " retailers through our own sales force. For what could go wrong with that, see Item 1A. Risk Factors, and"
        " read it together with the rest of this report.</p>"
        f"<p><b>Human Capital</b></p><p>At year end we had {employees} employees, most of them in Ohio. None of them"
        " belongs to a union, and we think that our relations with them are good. We train each one for six weeks,"
        " and we pay for evening classes after that.</p>"
        "<p><b>Climate</b></p><p>Our carbon dioxide emissions fell after we put solar panels on every roof.</p>",
        "<p><b>Item 1A. Risk Factors</b></p>" + risk_factors(risks),
        "<p><b>Item 3. Legal Proceedings</b></p><p>Gantry Systems has sued us over a wrist joint.</p>"
        "<p><b>Item 8. Financial Statements</b></p><p>They are in Exhibit 13.</p>",
    )


class Edgar:
    def __init__(self, world, cik=1001, name="Acme Robotics Inc.", symbol="ACME"):
        self.world, self.cik = world, cik
        self.recent, self.older = [], []
        world.serve(rf"submissions/CIK{cik:010}\.json", lambda _: self._first_page(name, symbol))
        world.serve(rf"submissions/CIK{cik:010}-submissions-001\.json", lambda _: _columns(self.older))

    def file(self, form, end, body, *, days=40, items="", exhibits=(), old=False, accession=None):
        """File a document `days` after the day that it is for, and give its address. An exhibit is (type, body)."""
        filed = date.fromisoformat(end) + timedelta(days=days)
        accession = accession or f"{self.cik:010}-{filed:%y}-9{len(self.recent) + len(self.older):05}"
        folder = f"/Archives/edgar/data/{self.cik}/{accession.replace('-', '')}"
        (self.older if old else self.recent).append((accession, form, str(filed), end, "main.htm", items))
        documents = {"main": (form, body)} | {f"part{at}": exhibit for at, exhibit in enumerate(exhibits)}
        for name, (_, content) in documents.items():
            self.world.serve(f"{folder}/{name}.htm", content)
        rows = (
            f'1||<a href="/ix?doc={folder}/{name}.htm">{name}</a>|{kind}|9' for name, (kind, _) in documents.items()
        )
        self.world.serve(f"{folder}/{accession}-index.htm", table(*rows))
        return f"https://www.sec.gov{folder}/main.htm"

    def _first_page(self, name, symbol):
        days = sorted(row[2] for row in self.older)
        page = {"name": f"CIK{self.cik:010}-submissions-001.json"}
        files = [page | {"filingFrom": days[0], "filingTo": days[-1]}] if days else []
        return {"name": name, "tickers": [symbol], "filings": {"recent": _columns(self.recent), "files": files}}


def _columns(rows):
    names = ("accessionNumber", "form", "filingDate", "reportDate", "primaryDocument", "items")
    return {name: [row[at] for row in rows] for at, name in enumerate(names)}


def attach(assistant, content, question="/filing", name="report.htm", thread=None):
    return assistant.ask(question, [(name, content.encode() if isinstance(content, str) else content)], thread)
