"""Made-up lists of filings, Form 4s and analysts' estimates."""

from datetime import UTC, date, datetime, time, timedelta


class Docket:
    """What one company has filed with the SEC."""

    def __init__(self, world, cik=1001):
        self.world, self.cik, self.rows = world, cik, []
        world.serve(f"submissions/CIK{cik:010}", lambda _: self._listing())

    def file(self, form, day, items="", document="main.htm"):
        accession = f"{self.cik:010}-{str(day)[2:4]}-{len(self.rows):06}"
        self.rows.append((accession, form, str(day), document, items))
        return accession.replace("-", "")

    def form4(self, day, *lines, issuer=None, form="4", **particulars):
        body = form4(issuer or self.cik, day, *lines, **particulars)
        folder = self.file(form, day, document="xslF345X05/form4.xml")
        return self.world.serve(f"{folder}/form4.xml", body)

    def _listing(self):
        names = ("accessionNumber", "form", "filingDate", "primaryDocument", "items")
        recent = {name: [row[place] for row in self.rows] for place, name in enumerate(names)}
        return {"name": "ACME ROBOTICS INC", "filings": {"recent": recent}}


def form4(issuer, day, *lines, owner="Doe Jane", footnote=""):
    return f"""<?xml version="1.0"?><ownershipDocument>
        <issuer><issuerCik>{issuer:010}</issuerCik></issuer>
        <reportingOwner><reportingOwnerId><rptOwnerName>{owner}</rptOwnerName></reportingOwnerId>
        <reportingOwnerRelationship><isDirector>1</isDirector><officerTitle>CEO</officerTitle>
        </reportingOwnerRelationship></reportingOwner>
        <nonDerivativeTable>{"".join(lines).replace("DAY", str(day))}</nonDerivativeTable>
        <footnotes><footnote id="F1">{footnote}</footnote></footnotes></ownershipDocument>"""


def trade(code, shares, price, held=5000, ownership="D"):
    return f"""<nonDerivativeTransaction><securityTitle><value>Common Stock</value></securityTitle>
        <transactionDate><value>DAY-05:00</value></transactionDate>
        <transactionCoding><transactionCode>{code}</transactionCode></transactionCoding>
        <transactionAmounts><transactionShares><value>{shares}</value></transactionShares>
        <transactionPricePerShare><value>{price}</value><footnoteId id="F1"/></transactionPricePerShare>
        <transactionAcquiredDisposedCode><value>{"A" if code in "PAM" else "D"}</value>
        </transactionAcquiredDisposedCode></transactionAmounts>
        <postTransactionAmounts><sharesOwnedFollowingTransaction><value>{held}</value>
        </sharesOwnedFollowingTransaction></postTransactionAmounts>
        <ownershipNature><directOrIndirectOwnership><value>{ownership}</value></directOrIndirectOwnership>
        </ownershipNature></nonDerivativeTransaction>"""


def serve_estimates(world, days_ahead=(20,), quoted_in="USD", eps_in="USD", year=8e9, symbol="ACME"):
    """Each earnings day is given as 01:00 in Greenwich on the day after, which is that evening in New York."""

    def spread(mean, **currency):
        numbers = {"avg": mean, "low": mean * 0.9, "high": mean * 1.2, "numberOfAnalysts": 12 if mean else 0}
        return {name: {"raw": value} for name, value in numbers.items()} | currency

    def trend(period, end, eps, revenue):
        earnings, sales = spread(eps, earningsCurrency=eps_in), spread(revenue, revenueCurrency="EUR")
        return {"period": period, "endDate": end, "earningsEstimate": earnings, "revenueEstimate": sales}

    moments = [datetime.combine(date.today() + timedelta(days + 1), time(1), UTC).timestamp() for days in days_ahead]
    past = {"quarter": {"raw": 1743379200}, "currency": "USD", "epsEstimate": {"raw": -0.5}, "epsActual": {"raw": -0.4}}
    trends = [trend("0q", "2031-03-31", 1.5, 2e9), trend("+1q", "2031-06-30", 0, 0), trend("0y", "2031-12-31", 0, year)]
    reply = {
        "quoteType": {"longName": "Acme Robotics Inc.", "timeZoneFullName": "America/New_York"},
        "price": {"currency": quoted_in},
        "calendarEvents": {"earnings": {"earningsDate": moments, "isEarningsDateEstimate": len(moments) > 1}},
        "earningsTrend": {"trend": trends},
        "earningsHistory": {"history": [past]},
        "financialData": {"targetMeanPrice": 440, "numberOfAnalystOpinions": 9},
        "recommendationTrend": {"trend": [{"period": "0m", "buy": 7, "sell": 2}]},
    }
    world.serve(
        f"quoteSummary/{symbol}",
        lambda request: (
            {"quoteSummary": {"result": [reply]}}
            if "earningsTrend" in request.query["modules"]
            else world._summary(request)
        ),
    )
