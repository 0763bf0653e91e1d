"""Match ordinary words, in any form and even misspelt, to the names of the sounds that a network knows."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from difflib import get_close_matches
from functools import lru_cache
from typing import NamedTuple

from earmark.project.model.everyday_words import EVERYDAY, FILLER

MOST_WORDS = 24
_LIKENESS, _STRICT_LIKENESS = 0.8, 0.87  # of a misspelling to the word meant


class Phrase(NamedTuple):
    """A sound that was asked for. Each of its terms is evidence of it, and any of a term's names will do."""

    terms: list[list[int]]  # positions among the network's names
    unmatched: list[str]  # words that no name answers to


class _Spelling(NamedTuple):
    """One way to call a sound: "Vehicle horn, car horn, honking" has three."""

    name: int
    stems: tuple[str, ...]
    remarks: frozenset[str]  # the stems in brackets after it


class Vocabulary:
    """A network's names, such as "Baby cry, infant cry" or "Turdus merula_Eurasian Blackbird".

    >>> vocabulary = Vocabulary(["Door", "Creak", "Siren", "Cattle, bovinae"])
    >>> [phrase.terms for phrase in vocabulary.match("creaking doors, sirren or cows")]
    [[[1], [0]], [[2]], [[3]]]
    """

    def __init__(self, names: Sequence[str]) -> None:
        self.names = list(names)
        self._holding: dict[str, list[_Spelling]] = defaultdict(list)
        self._by_letters: dict[str, set[int]] = defaultdict(set)  # by a spelling's words run together
        self._by_stem: dict[str, set[int]] = defaultdict(set)  # and by their stems
        self._words: set[str] = set()
        for position, name in enumerate(names):
            remarks = frozenset(_stems(" ".join(re.findall(r"\((.*?)\)", name))))
            self._words.update(_words(name))
            self._by_letters["".join(_words(name))].add(position)
            for part in re.split(r"[,_]", re.sub(r"\(.*?\)", "", name)):
                spelling = _Spelling(position, tuple(_stems(part)), remarks)
                self._by_letters["".join(_words(part))].add(position)
                self._by_stem["".join(spelling.stems)].add(position)
                for stem in {*spelling.stems, *remarks}:
                    self._holding[stem].append(spelling)

    def match(self, text: str, *, strict: bool = False) -> list[Phrase]:
        """A phrase for each alternative in `text`, which commas or "or" separate.

        With `strict`, a word counts only if it says what a sound is: "horn" finds "Car horn", but
        "background" does not find "Background music". A misspelling must also be closer.
        """
        whole = self._called(_words(text))
        if whole and "," in text:
            return [Phrase([sorted(whole)], [])]
        parts = re.split(r"[,;/|]|\bor\b", text, flags=re.IGNORECASE)[:MOST_WORDS]
        return [self._phrase(words[:MOST_WORDS], strict) for part in parts if (words := _words(part))]

    def nearest(self, text: str) -> list[str]:
        """A few known words that are spelt somewhat like `text`."""
        return get_close_matches(" ".join(_words(text))[:100], sorted(self._words), 5, 0.5)

    def _phrase(self, words: list[str], strict: bool) -> Phrase:
        """Take the longest runs of words that name something, then the words that are left."""
        if strict and FILLER.issuperset(words) and not self._called(words):
            return Phrase([], words)
        if found := self._named(words):
            return Phrase(found, [])
        words = [word for word in words if word not in FILLER] or words
        words = [self._corrected(word, _STRICT_LIKENESS if strict else _LIKENESS) for word in words]
        terms: dict[int, list[list[int]]] = {}
        used = [False] * len(words)
        for length in range(len(words), 0, -1):
            for first in range(len(words) - length + 1):
                run = slice(first, first + length)
                if any(used[run]):
                    continue
                if found := self._named(words[run]) or self._within(words[run], strict):
                    terms[first], used[run] = found, [True] * length
        unmatched = [word for word, is_used in zip(words, used, strict=True) if not is_used]
        return Phrase([term for first in sorted(terms) for term in terms[first]], unmatched)

    def _named(self, words: list[str]) -> list[list[int]]:
        """Terms for the sounds called by just these words: as typed, or else in another form or order."""
        stems = frozenset(map(_stem, words))
        found = self._called(words) or {
            *(each.name for each in self._holding.get(min(stems), ()) if set(each.stems) == stems),
            *self._by_stem.get(_stem("".join(words)), ()),
        }
        meant = [self._called(_words(name)) for name in _everyday().get(stems, ())]
        return [sorted(term) for term in (found, *meant) if term]

    def _called(self, words: list[str]) -> set[int]:
        return self._by_letters.get("".join(words), set())

    def _within(self, words: list[str], strict: bool) -> list[list[int]]:
        """A term for the sounds whose names hold all these words, and if possible end with one of them."""
        stems = {_stem(word) for word in words}
        holding = [
            each for each in self._holding.get(min(stems), ()) if stems <= {*each.stems, *each.remarks}
        ]
        ending = [each for each in holding if stems.intersection(each.stems[-1:])]
        found = sorted({each.name for each in (ending if ending or strict else holding)})
        return [found] if found else []

    def _corrected(self, word: str, likeness: float) -> str:
        """The known word that this is a misspelling of, or else the word itself."""
        if len(word) < 3 or _stem(word) in self._holding or self._named([word]):
            return word
        known = {*self._words, *(each for text in EVERYDAY for each in _words(text))}
        alike = [each for each in sorted(known) if each[0] == word[0] and abs(len(each) - len(word)) <= 2]
        swapped = (word[:at] + word[at + 1] + word[at] + word[at + 2 :] for at in range(len(word) - 1))
        candidates = [each for each in swapped if each in known]
        ending = "ing" if word.endswith("ing") else ""  # which alone makes "sipping" look like "snapping"
        by_root = {each.removesuffix(ending): each for each in alike}
        roots = get_close_matches(word.removesuffix(ending), by_root, 1, likeness)
        candidates += [by_root[root] for root in roots]
        candidates += get_close_matches(_stem(word), alike, 1, likeness + 0.05)
        return candidates[0] if candidates else word


def _words(text: str) -> list[str]:
    """Lower-case words with no accents, possessives or digits."""
    text = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", text)  # DoorCreak
    plain = "".join(each for each in unicodedata.normalize("NFKD", text) if not unicodedata.combining(each))
    return re.findall(r"[^\W\d_]{1,40}", re.sub(r"['\u2019](?=s\b)", "", plain.casefold()))


def _stems(text: str) -> list[str]:
    return [_stem(word) for word in _words(text)]


@lru_cache(maxsize=2**15)
def _stem(word: str) -> str:
    """Snowball's stem, which leaves the "y" of "squeaky" as an "i": that goes too."""
    import snowballstemmer  # type: ignore[import-untyped]

    stem: str = snowballstemmer.stemmer("english").stemWord(word)
    return stem.removesuffix("i") if len(stem) > 4 else stem


@lru_cache(maxsize=1)
def _everyday() -> dict[frozenset[str], list[str]]:
    return {frozenset(_stems(text)): names.split(", ") for text, names in EVERYDAY.items()}
