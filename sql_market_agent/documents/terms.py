"""Text as stemmed words, and how well each of several texts matches some terms."""

import re
import threading
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray
from Stemmer import Stemmer

SATURATION = 1.2  # BM25's k1
LENGTH_WEIGHT = 0.6  # its b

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


def bm25(texts: Sequence[str], terms: Mapping[str, float]) -> NDArray[np.float64]:
    """Scores for stemmed texts, from stemmed words and phrases with their weights. The best is 1, unless all are 0."""
    lengths = np.array([len(text) for text in texts], float)
    damping = SATURATION * (1 - LENGTH_WEIGHT + LENGTH_WEIGHT * lengths / lengths.mean())
    scores = np.zeros(len(texts))
    for term, weight in terms.items():
        counts = np.array([text.count(term) for text in texts], float)
        holding = np.count_nonzero(counts)
        scores += weight * np.log(1 + (len(texts) - holding + 0.5) / (holding + 0.5)) * counts / (counts + damping)
    return scores / (float(scores.max()) or 1.0)
