from pathlib import Path

import pytest

from tiltproof import TiltproofError
from tiltproof.datasets.manifest import Entry
from tiltproof.evaluation.folds import folds_of, labelled


def entries(holders, **stated):
    return [
        Entry(Path(f"{holder}/{take}.mp4"), take == 2, holder=holder, **stated)
        for holder in holders
        for take in range(3)
    ]


def test_each_clip_is_tested_once_and_never_against_its_holder():
    given = entries("abcdefg", document_type="card") + entries("hijkl", document_type="passport")
    folds = folds_of(given)
    assert sorted(entry.path for fold in folds for entry in fold.test) == sorted(
        entry.path for entry in given
    )
    assert len(folds) == 10
    for fold in folds:
        assert not {entry.holder for entry in fold.enrol} & {entry.holder for entry in fold.test}
        assert {(entry.is_attack, entry.document_type) for entry in fold.enrol} == {
            (False, fold.document_type)
        }


def test_stated_folds_are_kept_and_a_joined_set_follows_its_holders():
    joined = [Entry(Path("more/c.mp4"), True, holder="c"), Entry(Path("more/a.mp4"), True, holder="a")]
    (fold,) = folds_of(entries("ab", fold="Train") + entries("c", fold="test") + joined)
    assert ({entry.holder for entry in fold.enrol}, len(fold.test)) == ({"a", "b"}, 4)


def test_a_holder_in_two_folds_is_refused():
    with pytest.raises(TiltproofError, match="Holder a is in the folds"):
        folds_of([*entries("a", fold="train"), Entry(Path("x.mp4"), False, holder="a", fold="test")])


def test_a_clip_listed_twice_counts_once_and_needs_one_label():
    assert len(labelled(entries("a") * 2)) == 3
    for odd, message in ((True, "genuine and as an attack"), (None, "no label")):
        with pytest.raises(TiltproofError, match=message):
            labelled([*entries("a"), Entry(Path("a/0.mp4"), odd)])
