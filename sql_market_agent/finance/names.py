"""A company's name as people write it, from the SEC's: "COSTCO WHOLESALE CORP /NEW" is "Costco Wholesale Corp"."""

import re

# A state, a country or a mark after a slash. "M/I Homes" and "Novo Nordisk A/S" have none.
_MARK = re.compile(r"(?: ?[/\\] ?(?:[A-Za-z]{2,3}|Delaware|Canada|Cayman|\w+ Islands)?)+ *$")
_LEGAL_FORM = re.compile(r"\b(?:Inc|Corp|Co|Ltd|plc|Plc|Corporation|Company|Limited|Holdings|Group|Trust|de)\b")
_JOINING = {"OF", "AND", "THE", "FOR", "DE", "DO", "DU", "DEL", "Y"}
# Other words of up to three letters are taken to be initials.
_SHORT_WORDS = set(
    "INC CO COS LTD MFG ST MT JR DR ACE AGE AID AIR ALL APE ARK ARM ART ASH BAR BAY BIG BIO BOX BOY BUY CAL CAP CAR "
    "COM CON DAY DOG DOW ECO EL ELI ERA EYE FLY FOX FUN GAP GAS GEN GO HOT HUB ICE INN JET JOE KEY LA LAB LAM LAS LEE "
    "LOS LOW MAC MAE MAN MAX MID MY NET NEW NON OAK OIL OLD ON ONE OWL PAN PAY PEN PET PRO RAY RED RIO SAN SAO SEA "
    "SIX SKY SON SUN TAX TEN TOP TOY TRI TWO UP VAN WAL WAY WEB YUM ZIP".split()
)
_SAYABLE = re.compile(
    r"(?:[B-Z]?|[BCFGKPSTVW][HLR]|S[CKMNPQTW]|[DKT]W|DR|KN|RH|ZH|S[CPT]R|SCH|[CPST]HR)[AEIOUY](?!S[MB]L).*"
)


def written_name(filed: str) -> str:
    """A name that is filed in both cases keeps them."""
    name = _MARK.sub("", " ".join(filed.split())) or filed
    if not _LEGAL_FORM.sub("", name).isupper():
        return name
    name = re.sub(r"[ .]COM(?=,? INC)", ".com", name)
    return re.sub(r"(?<![\w&'’])[A-Z]+(?:['’][A-Z]+)?(?![\w&])", _word, name)


def _word(match: re.Match[str]) -> str:
    word = match[0]
    if word in _JOINING:
        return word.lower() if match.start() else word.capitalize()
    if prefixed := re.fullmatch(r"(MC|[ODL]['’])([A-Z]{3,}(?:['’]S)?)", word):
        return prefixed[1].capitalize() + prefixed[2].capitalize()
    is_word = word in _SHORT_WORDS or len(word) > 5 or (len(word) > 3 and _SAYABLE.fullmatch(word))
    return word.capitalize() if is_word else word
