"""Which of a category's levels are slips for another."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping
from functools import lru_cache

import numpy as np
from rapidfuzz.distance import OSA, Prefix
from rapidfuzz.process import cdist

LEAST_RIGHT = 4  # rows, for a spelling to be the accepted one
RARER = 4  # times, at least, that a slip is than the spelling it stands for
# Real names differ by one letter too (Iran, Iraq), so that slip must be rarer still.
RARER_IF_REPLACED = 20
KEYBOARD = "qwertyuiop asdfghjkl zxcvbnm"  # unless the two letters are side by side here
LEAST_WORD = 4  # letters; a shorter word is mostly a grade or a code, where each letter counts
LONG_TEXT = 12  # characters, from which two slips are still told from another name
ONE_FORMAT = 0.9  # of the rows share a shape where a column holds codes of a fixed format
FAMILY = 0.2  # of the accepted spellings are one edit from another where they are codes
NAMES = 0.02  # of the rows have a level of their own where the levels name things
MANY, RARER_THAN_NAMES = 30, 8  # spellings; and times that a slip is rarer than their median
MOST_RIGHT = 1000  # spellings, the commonest, that a rare one is compared with


@lru_cache(maxsize=4 * MOST_RIGHT)
def folded(text: str) -> str:
    """Without case, accents, outer spaces, and the choice of mark between words."""
    letters = unicodedata.normalize("NFKD", text.casefold().strip())
    bare = "".join(letter for letter in letters if not "\u0300" <= letter <= "\u036f")
    return re.sub(r"(?<=[^\W_])[\s_-]+(?=[^\W_])", " ", bare)


def slips(found: Mapping[str, int], known: Mapping[str, int]) -> dict[str, str]:
    """The `known` level that each of those `found` stands for, if any. Both give their counts."""
    commonest = sorted(known, key=lambda level: (-known[level], level))
    same = {folded(level): level for level in reversed(commonest)}
    result = {
        level: right
        for level, count in found.items()
        if (right := same.get(folded(level), level)) != level and known[right] > count
    }
    accepted = [level for level in same.values() if known[level] >= LEAST_RIGHT]
    accepted = sorted(accepted, key=lambda level: (-known[level], level))[:MOST_RIGHT]
    if not accepted:
        return result
    most = known[accepted[0]] / RARER
    if len(accepted) >= MANY:  # among many names, one as common as the others is a name too
        most = min(most, max(2, np.median([known[level] for level in accepted]) / RARER_THAN_NAMES))
    rare = [level for level, count in found.items() if count <= most and level not in result]
    edits = _edits(rare, accepted) if rare else np.empty((0, 0))
    if not (edits[edits > 0] <= 2).any():
        return result
    family = (_edits(accepted, accepted) == 1).any(axis=1).mean() > FAMILY
    shapes: Counter[str] = Counter()
    for level, count in known.items():
        shapes[_shape(level)] += count
    fixed = {shape for shape, count in shapes.items() if count >= ONE_FORMAT * shapes.total()}
    # Among many names that are each seen once, some are bound to be near another.
    if (
        family
        and not fixed
        and sum(count == 1 for count in known.values()) > NAMES * shapes.total()
    ):
        return result
    for distance in (1, 2):
        for one, other in np.argwhere(edits == distance).tolist():
            level, right = rare[one], accepted[other]
            if level in result or found[level] * RARER > known[right]:
                continue
            if distance == 1 and _turned_in_a_word(level, right):
                slipped = True
            elif _shape(right) in fixed and re.search(r"\d{3}", right):
                slipped = distance == 1 and len(level) != len(right)
            elif family and len(level) == len(right):
                slipped = False
            else:
                slipped = _is_slip(level, right, distance, found[level], known[right])
            if slipped:
                result[level] = right
    return {level: result.get(right, right) for level, right in result.items()}


def _edits(levels: list[str], others: list[str]) -> np.ndarray:
    """Letters added, dropped, replaced or turned about, counted up to 3."""
    return cdist(
        [*map(folded, levels)], [*map(folded, others)], scorer=OSA.distance, score_cutoff=2
    )


def _shape(text: str) -> str:
    return re.sub(r"\d", "9", re.sub(r"[^\W\d_]", "a", text))


def _turned_in_a_word(level: str, right: str) -> bool:
    """Two small letters changed places in a long word, which no family of codes does."""
    at = Prefix.similarity(level, right)
    words = re.finditer(rf"[^\W\d_]{{{LEAST_WORD},}}", right)
    inside = any(word.start() < at < word.end() - 1 for word in words)
    return (
        inside and right[at : at + 2].islower() and level[at : at + 2] == right[at : at + 2][::-1]
    )


def _is_slip(level: str, right: str, distance: int, count: int, right_count: int) -> bool:
    if re.findall(r"\d+", level) != re.findall(r"\d+", right):
        return False
    turned = sorted(folded(level)) == sorted(folded(right))
    once = count == 1 or count * RARER_IF_REPLACED <= right_count
    if distance == 2:
        return once and len(right) >= LONG_TEXT and _slipped_twice(folded(level), folded(right))
    if re.sub(r"[\W_]", "", level) == re.sub(r"[\W_]", "", right):
        # A missing space or stop is a slip, but the sign in "A+" is not.
        return len(right) > LEAST_WORD and not re.search(r"[-+*<>]", level + right)
    at = Prefix.similarity(level.lower(), right.lower())
    word = next((w[0] for w in re.finditer(r"[^\W_]+", right) if w.end() >= at), "")
    if len(word) < LEAST_WORD:
        dropped = len(level) < len(right) and len(right) > LEAST_WORD and not word.isupper()
        return once and (dropped or (turned and len(word) > 2 and not word.isupper()))
    if len(level) == len(right):
        keys = level[at : at + 1] + right[at : at + 1]
        return once or turned or (at > 0 and (keys in KEYBOARD or keys[::-1] in KEYBOARD))
    # A first letter is seldom lost again and again, and makes many a word: other, mother.
    return once or at > 0 or count <= RARER


def _slipped_twice(level: str, right: str) -> bool:
    """Two edits within long words, unless they make a prefix such as "un"."""
    words, others = level.split(), right.split()
    return len(words) == len(others) and all(
        one == other or (min(len(one), len(other)) >= 2 * LEAST_WORD and one[:2] == other[:2])
        for one, other in zip(words, others, strict=True)
    )
