"""Whether an English word on no list could change which figure is meant, judged by the words that it is like."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from sql_market_agent.agents.small.reading.vocabulary import is_english, vocabulary
from sql_market_agent.documents.embedding import embed

# An ordinary word scores about 0 and a telling one about 1. Passing over a telling one costs more than asking back.
IDLE_BELOW = 0.33
BESIDE_A_METRIC = 0.15
RIDGE = 3


def is_idle(words: str, beside_a_metric: bool) -> bool:
    """ "Neighbour" and "painful" are idle, while "lithium" and "europe" are not."""
    each = words.split()
    if not all(len(word) > 2 and word.islower() and is_english(word) for word in each):
        return False
    if vocabulary().telling & set(each):
        return False
    return bool((_features(each) @ weights()).max() < (BESIDE_A_METRIC if beside_a_metric else IDLE_BELOW))


@cache
def weights() -> NDArray[np.floating]:
    """A ridge regression from a word's vector to its list, with the two lists weighted alike."""
    telling = sorted(vocabulary().telling)
    ordinary = sorted(word for word in vocabulary().ordinary - vocabulary().telling if len(word) > 2)
    features = _features([*ordinary, *telling])
    is_telling = np.arange(len(features)) >= len(ordinary)
    weighted = features.T * np.where(is_telling, len(ordinary) / len(telling), 1)
    return np.linalg.solve(weighted @ features + RIDGE * np.eye(features.shape[1]), weighted @ is_telling)


def _features(words: list[str]) -> NDArray[np.floating]:
    return np.column_stack([embed(words), np.ones(len(words))])
