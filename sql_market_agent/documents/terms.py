"""Text as words, stems and sentences."""

import re
import threading

from Stemmer import Stemmer

_WORD = re.compile(r"\d+(?:[.,]\d+)*|[^\W_]+(?:&[^\W_]+)?")
_SENTENCE_END = re.compile(r"(?<=[a-z0-9)%”][.?!])(?<!Inc\.)(?<!Corp\.)(?<!\b(?:Mr|Ms|Dr|No|St|Co)\.)\s+(?=[A-Z“•])")
_stemmer, _stemming = Stemmer("english", 50_000), threading.Lock()


def words(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def letters(text: str) -> str:
    """Text without its spacing, case and punctuation, to tell whether two say the same."""
    return re.sub(r"[\W_]+", "", text.lower()).replace("ff", "f")  # some PDFs lose half of the ligature


def stems(text: str) -> list[str]:
    with _stemming:
        return list(_stemmer.stemWords(words(text)))


def stemmed(text: str) -> str:
    """With a space at each end, so that one such text is `in` another only as whole words."""
    return f" {' '.join(stems(text))} "


def sentences(text: str) -> list[str]:
    return _SENTENCE_END.split(text)


def shortened(text: str, longest: int) -> str:
    """Cut between words."""
    return text if len(text) <= longest else text[:longest].rpartition(" ")[0] + " …"
