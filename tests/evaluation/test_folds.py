from pathlib import Path

import pytest

from tiltproof import TiltproofError
from tiltproof.datasets.manifest import Entry
from tiltproof.evaluation.folds import folds_of, labelled
from tiltproof.evaluation.leaving_out import folds_leaving_out

VARIED = [
    Entry(
        Path(f"{n}.jpg"),
        is_attack=n % 3 > 0,
        species=(None, "print", "screen")[n % 3],
        holder=f"h{n // 3}",
        document_type=f"t{n // 30}",
        source=f"s{n // 15 % 2}",
    )
    for n in range(60)
]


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


@pytest.mark.parametrize(
    ("unseen", "field"), [("type", "document_type"), ("source", "source"), ("species", "species")]
)
def test_what_is_left_out_is_never_learned(unseen, field):
    for shots in (0, 2):
        folds = folds_leaving_out(unseen, VARIED, shots)
        assert len(folds) == 2
        for fold in folds:
            learned = [*fold.enrol, *fold.attacks]
            assert len({entry.holder for entry in learned if getattr(entry, field) == fold.name}) in range(
                shots, 2 * shots + 1
            )
            assert not {entry.holder for entry in learned} & {entry.holder for entry in fold.test}
            assert {entry.is_attack for entry in fold.test} == {False, True}


def test_shots_must_leave_something_to_test():
    with pytest.raises(TiltproofError, match="--shots 10 leaves nothing of type 't0' to test"):
        folds_leaving_out("type", VARIED, shots=10)
