"""What people call their columns, and the words that they put in them."""

import re
from functools import lru_cache
from typing import Literal

Judgement = Literal["yes", "no", "unsure", "unchecked"]


def _listed(text: str) -> tuple[str, ...]:
    return tuple(name.strip() for name in text.split(","))


# Names are as `column_key` spells them. Where a table has several for one role, the earlier is taken.
FILE_COLUMNS = _listed(
    """file, filename, file name, audio file, audio filename, audio file name, audiofilename, audiofile,
    sound file, sound files, soundfile, in file, filepath, file path, audio path, path, recording,
    recording name, audio, clip, fname, wav, wav file, wavfile, wav filename, recording id, clip name,
    slice file name, audio id, file id, itemid, relative path"""
)
CORRECTED_LABELS = _listed(
    """manual id, manual label, manual species, corrected label, corrected species, verified label,
    verified species, true label, true class, true species, ground truth, species manual id"""
)
# Beside a model's scored prediction, these hold what a person said. Others may only spell the prediction.
STATED_LABELS = (*CORRECTED_LABELS, "label", "labels", "annotation")
# These hold the class in some tables, and in others describe a sound whose class the user gives.
LOOSE_LABELS = _listed("category, tag, tags, sound, sounds, event, events, call type, sound type, text")
_NAMES = {
    "file": FILE_COLUMNS,
    "folder": _listed("folder, subfolder, directory, dir, dirname, folder name, subdirectory, subdir"),
    "label": CORRECTED_LABELS
    + _listed(
        """label, labels, event label, event labels, class, class name, classname, classes, annotation,
        primary label, species, common name, species code, scientific name, species name, latin name,
        ebird code, species ebird code, com name, english name, sci name, scene label, class label,
        sound event, taxon, birds"""
    )
    + LOOSE_LABELS
    + ("species id", "class id"),
    "guess": _listed(
        """auto id, top1match, prediction, predicted, predicted label, predicted class, predicted species,
        pred, pred label, pred class, auto label, species auto id"""
    ),
    "verdict": _listed(
        """present, presence, answer, verdict, correct, valid, true positive, tp, accept, accepted,
        validation, verification, positive, heard"""
    ),
    "checked": _listed("confirmed, checked, reviewed, verified, validated, approved"),
    "rejected": _listed(
        """rejected, reject, false positive, fp, incorrect, wrong, invalid, exclude, excluded, discard,
        discarded, deleted"""
    ),
    "doubtful": _listed("uncertain, doubtful"),
    "absent": ("absent",),
    "unsure": ("unsure",),
    "channel": _listed("channel, chan, ch, channel number, channel id"),
    "person": _listed(
        """person, annotator, annotator id, annotated by, observer, analyst, operator, labeller, labeler,
        reviewer, initials"""
    ),
    "fold": ("fold",),
    "group": ("group",),
}
_RANKED = {name: (role, rank) for role, names in _NAMES.items() for rank, name in enumerate(names)}

NOT_CLASSES = {"quality", "grade", "detector", "distance", "overlap"}  # words in columns' names
_QUALIFIER = re.compile(r"^(is|manually|human|expert) ")  # as in "manually verified"
_FURTHER_LABELS = re.compile(
    r"(label|species|class) ?\d\d?|(second|secondary|other|additional|background) (labels?|species)"
)
_COUNT = re.compile(r"((call|species) )?counts?|abundance|(n|num|number of) (calls|individuals|detections)")

COUNTED_IN_SAMPLES = {"sample", "samples", "frame", "frames"}
MILLISECONDS = {"ms", "msec", "millis", "milliseconds"}
_TIME_FILLERS = MILLISECONDS | set(
    _listed("time, event, call, detection, annotation, selection, window, segment, signal, in, hh, mm, ss")
)
_TIMES = {
    "start": _listed("start, starttime, begin, begintime, onset, t start, tstart, tmin, t min, min t, from"),
    "end": _listed("end, endtime, stop, stoptime, finish, t end, tend, t stop, tmax, t max, max t, to"),
    "duration": _listed("duration, length, dur, delta"),
}
_BAND = re.compile(r"(?:(low|lower|bottom|min)|high|upper|top|max)")
_BAND_NAME = re.compile(rf"(?:f|freq|frequency) ?{_BAND.pattern}|{_BAND.pattern} ?(?:f|freq|frequency|k?hz)")
_SITE_WORDS = _listed("site, station, location, plot, deployment, recorder, sensor, aru, device, point, unit")
_SITE_NAME = re.compile(rf"({'|'.join(_SITE_WORDS)}) ?(id|name|code|no|nr|num|number)?")
_SCORE_WORDS = set(
    _listed(
        """score, scores, confidence, conf, prob, proba, probs, probability, logit, logits, likelihood,
        posterior, similarity, top1dist"""
    )
)
_TIME_WORDS = set(
    _listed(
        """start, starttime, begin, beginning, onset, end, endtime, stop, finish, offset, time, times, t, t0,
        t1, t2, timestamp, sec, secs, second, seconds, ms, minute, minutes, position, duration, from, frame,
        tmin, tmax, xmin, xmax"""
    )
)
_VERDICT_WORDS = {word for role in ("verdict", "checked", "rejected") for word in _NAMES[role]}
_VERDICT_WORDS |= {"ok", "detected"}
_MAYBE_VERDICTS = _listed("review, review status, check, manual check, ok, keep, q")
OUTCOME_COLUMNS = _listed("status, result, outcome, decision")  # which a person or a model may have filled
MODEL_OUTCOMES = set(
    _listed("1, 0, true, false, yes, no, positive, negative, present, absent, detected, not detected")
)

# Columns that are known to change no answer.
_HARMLESS = re.compile(
    r"""|unnamed\ 0|x|id|idx|index|row|no|nr|n|number|selec|selection|uuid|split|subset|individual
    |sex|age|author
    |(.*\ )?(notes?|comments?|remarks?|description|url|licen[sc]e|rating|count|by|version|size)
    |lat|lon|long|lng|latitude.*|longitude.*|elevation.*|altitude.*|depth.*|temp(erature)?(\ .*)?
    |humidity.*|pressure.*
    |year|month|week|day|weather|habitat|country|model|overlap|sens(itivity)?|min\ conf|threshold|cutoff
    |channels|sr|(sample|sampling)\ ?(rate|freq).*|(file|recording)\ (duration|length)
    |snr|.*\ (db|dbfs|hz|khz|deg)""",
    re.VERBOSE,
)

_JUDGEMENTS: dict[Judgement, tuple[str, ...]] = {
    "yes": _listed(
        """yes, y, true, t, 1, x, +, present, pos, positive, correct, valid, tp, true positive, confirmed,
        verified, validated, checked, reviewed, accepted, accept, approved, ok, ja, wahr, oui, vrai, si, sí,
        sim, verdadero, да, истина, ✓, ✔, good, detected"""
    ),
    "no": _listed(
        """no, n, false, f, 0, absent, not present, neg, negative, incorrect, wrong, invalid, fp,
        false positive, rejected, reject, nein, falsch, non, faux, não, falso, нет, ложь, ✗, ✘, bad,
        not detected, undetected, discarded, excluded, deleted"""
    ),
    "unsure": _listed(
        "unsure, unk, unknown, uncertain, unclear, maybe, ?, u, not sure, possible, probable, doubtful"
    ),
    "unchecked": _listed(
        "pending, unchecked, unverified, unreviewed, unconfirmed, not checked, not reviewed, not verified"
    ),
}
_JUDGEMENT_OF = {word: judgement for judgement, words in _JUDGEMENTS.items() for word in words}

# In a column such as "checked", these only say that nobody has. Any other no rejects the label.
PLAIN_NO = set(_listed("no, n, false, f, 0, nein, falsch, non, faux, não, falso, нет, ложь"))
MISSING = frozenset(_listed("NA, na, N/A, n/a, #N/A, <NA>, NaN, nan, NAN, NaT, NULL, null, Null, None"))
_PYTHON_ENUM = re.compile(r"^[A-Z][a-z]\w*\.(?=[A-Z_]{2,}$)")
AUDIO_NAME = re.compile(r"\.(wav|flac|mp3|ogg|oga|opus|m4a|aac|aiff?|w4v|wac|w64|caf|webm)$", re.IGNORECASE)


def word_key(cell: str) -> str:
    """A cell as one spelling of its word.

    >>> word_key("1.0"), word_key("NOT_PRESENT"), word_key("LabelType.NEGATIVE")
    ('1', 'not present', 'negative')
    """
    word = _PYTHON_ENUM.sub("", cell[:50]).lower().replace("_", " ").replace("-", " ")
    return re.sub(r"^([01])[.,]0*$", r"\1", word)


@lru_cache(maxsize=1024)
def judgement_of(cell: str) -> Judgement | None:
    """What a cell says of a label, or None if it is not a word for that.

    >>> [judgement_of(cell) for cell in ("1.0", "NOT_PRESENT", "UNK", "owl")]
    ['yes', 'no', 'unsure', None]
    """
    return _JUDGEMENT_OF.get(word_key(cell))


@lru_cache(maxsize=4096)
def role_by_name(key: str) -> tuple[str, int] | None:
    """The role that a column of this name has, and its rank among the names of that role.

    >>> role_by_name("t min")[0], role_by_name("call end time ms")[0], role_by_name("det prob")[0]
    ('start', 'end', 'score')
    """
    words = key.split()
    if ranked := _RANKED.get(key) or _RANKED.get(_QUALIFIER.sub("", key)):
        return ranked
    core = " ".join(word for word in words if word not in _TIME_FILLERS)
    for role, names in _TIMES.items():
        if core in names:
            return role, len(words)
    if band := _BAND_NAME.fullmatch(re.sub(r"(?<=freq)(uency)? k?hz$", "", key)) or _BAND_NAME.fullmatch(
        re.sub(r" k?hz$", "", key)
    ):
        return "low_hz" if band[1] or band[2] else "high_hz", 0
    if site := _SITE_NAME.fullmatch(key):
        return "site", _SITE_WORDS.index(site[1])
    if not _SCORE_WORDS.isdisjoint(words) and not is_harmless(key):
        return "score", 0 if "class" in words else len(words)
    return None


def is_harmless(key: str) -> bool:
    """Whether a column of this name is known to change no answer."""
    return bool(_HARMLESS.fullmatch(key))


def sounds_like(key: str) -> str | None:
    """Which of time, verdict, score, channel, site and folder a name suggests, when it has no role."""
    words = set(key.split())
    is_time = words & _TIME_WORDS or key.endswith("time")
    if is_time and words.isdisjoint(("freq", "frequency")):
        return "time"
    if words & _VERDICT_WORDS or key in _VERDICT_WORDS:
        return "verdict"
    if words & {"certainty", "correlation", "activation"}:
        return "score"
    if words & {"channel", "chan"}:
        return "channel"
    if words & {"folder", "directory", "dir"}:
        return "folder"
    return "site" if words & {"site", "station"} else None


def may_hold_verdicts(key: str) -> bool:
    """Whether a column of this name holds verdicts if its cells are all words for them."""
    return key in _MAYBE_VERDICTS or key in OUTCOME_COLUMNS


def names_further_labels(key: str) -> bool:
    """Whether a column of this name, such as "species 2", holds more labels for the same stretch."""
    return bool(_FURTHER_LABELS.fullmatch(key))


def names_a_count(key: str) -> bool:
    """Whether a column of this name counts the row's sounds, so that 0 may say that there were none."""
    return bool(_COUNT.fullmatch(key))
