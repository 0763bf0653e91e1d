"""Plain words, matched to a network's names."""

import random

import pytest

from earmark.project.model.words import Vocabulary

VOCABULARY = Vocabulary(
    [
        *("Door", "Creak", "Dog", "Bark", "Siren", "Police car (siren)", "Cattle, bovinae", "Chainsaw"),
        *("Vehicle horn, car horn, honking", "Baby cry, infant cry", "Background music", "Glass", "Squeak"),
        *("Turdus merula_Eurasian Blackbird", "Troglodytes troglodytes_Eurasian Wren", "Finger snapping"),
    ]
)


def names(text, **options):
    phrases = VOCABULARY.match(text, **options)
    return [VOCABULARY.names[name] for phrase in phrases for term in phrase.terms for name in term]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("door creak", ["Door", "Creak"]),
        ("DoorCreak", ["Door", "Creak"]),
        ("the sound of creaking doors", ["Creak", "Door"]),
        ("squeaky_door", ["Squeak", "Door"]),
        ("a dog's bark", ["Dog", "Bark"]),
        ("sirren", ["Siren"]),
        ("galss", ["Glass"]),
        ("chain saw", ["Chainsaw"]),
        ("cows", ["Cattle, bovinae"]),
        ("crying babies", ["Baby cry, infant cry"]),
        ("Baby cry, infant cry", ["Baby cry, infant cry"]),
        ("car horns", ["Vehicle horn, car horn, honking"]),
        ("blackbirds", ["Turdus merula_Eurasian Blackbird"]),
        ("turdus merula", ["Turdus merula_Eurasian Blackbird"]),
        ("snaping", ["Finger snapping"]),
        ("sipping", []),
        ("zzyzx", []),
    ],
)
def test_words_find_their_names(text, expected):
    assert names(text) == expected


def test_alternatives_are_phrases_of_their_own_and_unknown_words_are_named():
    first, second = VOCABULARY.match("zzyzx dog barking or siren")
    assert (len(first.terms), first.unmatched, len(second.terms)) == (2, ["zzyzx"], 1)


def test_a_head_start_needs_a_word_that_says_what_the_sound_is():
    assert names("background") == ["Background music"]
    assert names("background", strict=True) == names("call type 2", strict=True) == []
    assert names("horn", strict=True) == ["Vehicle horn, car horn, honking"]


def test_any_text_is_matched_without_an_error():
    rng = random.Random(0)
    pieces = ["dog", "or", "the", "é", "鳥", "'s", "7", " ", ",", "(", ")", "_", "\0", "\\", "*", "x" * 99]
    for _ in range(200):
        text = "".join(rng.choices(pieces, k=rng.randrange(9)))
        assert set(names(text, strict=rng.random() < 0.5)) <= set(VOCABULARY.names)
