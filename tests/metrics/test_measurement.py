from statistics import NormalDist

import numpy as np
import pytest
from pytest import approx
from scipy.stats import binomtest, mannwhitneyu

from tiltproof.errors import TiltproofError
from tiltproof.metrics import Metrics, measure
from tiltproof.metrics.intervals import share_interval


def measured(bona_fide, threshold=None, **attacks):
    species = [None] * len(bona_fide) + [name for name, scores in attacks.items() for _ in scores]
    scores = [*bona_fide, *(score for scores in attacks.values() for score in scores)]
    return measure([name is not None for name in species], scores, species, threshold=threshold)


@pytest.mark.parametrize(
    ("bona_fide", "attack", "auc", "eer", "bpcer10"),
    [
        ([1, 2], [3, 4], 1, 0, 0),
        ([3, 4], [1, 2], 0, 1, 1),
        ([5, 5], [5, 5, 5], 0.5, 0.5, 1),
        ([1, 3], [2, 4], 0.75, 0.5, 0.5),
        ([1, 2], [2, 3], 0.875, 0.25, 0.5),
        ([1, 2, 3], [0, *range(10, 19)], 0.9, 0.1, 0),
    ],
)
def test_small_cases(bona_fide, attack, auc, eer, bpcer10):
    result = measured(bona_fide, attack=attack)
    assert (result.auc, result.eer, result.bpcer10) == approx((auc, eer, bpcer10))


@pytest.mark.parametrize("seed", range(6))
def test_tied_scores_against_a_search_of_every_threshold(seed):
    rng = np.random.default_rng(seed)
    bona_fide = rng.normal(0, 4, 90).round()
    attacks = {"a": rng.normal(8, 3, 120).round(), "b": rng.normal(14, 7, 47).round()}
    pooled = np.concatenate(list(attacks.values()))
    result = measured(bona_fide, **attacks)

    def lowest_bpcer(groups, apcer):
        allowed = (t for t in np.arange(-50, 50) if all(np.mean(scores <= t) <= apcer for scores in groups))
        return np.mean(bona_fide > max(allowed))

    assert result.auc == approx(mannwhitneyu(pooled, bona_fide).statistic / len(pooled) / len(bona_fide))
    for figures, groups in [
        (result, attacks.values()),
        (result.pooled, [pooled]),
        (result.species["b"], [attacks["b"]]),
    ]:
        points = [lowest_bpcer(groups, apcer) for apcer in (0.1, 0.05, 0.01)]
        assert [figures.bpcer10, figures.bpcer20, figures.bpcer100] == approx(points)
        assert figures.av_rank == approx(np.dot(points, [0.2, 0.3, 0.5]))

    at_its_threshold = measured(bona_fide, result.details["bpcer20"].threshold, **attacks)
    assert at_its_threshold.bpcer == result.bpcer20
    assert at_its_threshold.apcer <= 0.05


def test_apcer_is_the_worst_species_and_a_score_at_the_threshold_is_accepted():
    result = measured([0, 5, 6], threshold=5, easy=[9] * 8, hard=[5, 7])
    assert (result.apcer, result.pooled.apcer, result.bpcer, result.f_score) == approx((0.5, 0.1, 1 / 3, 0.9))
    apcer = result.details["apcer"]
    assert (apcer.count, apcer.total, apcer.basis, apcer.species) == (1, 2, "worst_species", "hard")
    assert (result.details["auc"].basis, result.details["bpcer"].basis) == ("pooled", None)
    assert (result.worst.auc, result.worst.eer) == (result.species["hard"].auc, result.species["hard"].eer)


def test_the_other_direction_mirrors_thresholds_and_nothing_else():
    is_attack, scores = [0, 0, 0, 1, 1, 1], np.array([1, 3, np.nan, 2, 3, 5])
    plain = measure(is_attack, scores, threshold=3)
    mirrored = measure(is_attack, -scores, higher_is="bona-fide", threshold=-3)
    for name, estimate in plain.details.items():
        threshold = estimate.threshold and -estimate.threshold
        assert mirrored.details[name] == estimate.model_copy(update={"threshold": threshold})
    assert mirrored.with_refusals.bpcer == plain.with_refusals.bpcer == approx(1 / 3)
    assert np.isnan(scores[2])


def test_non_responses_are_left_out_and_counted_as_refusals():
    result = measured([1, 2, 8, None], threshold=5, seen=[3, 9, None, None], unseen=[None])
    assert (result.bpnrr, result.apnrr, result.worst.apnrr) == (0.25, 0.6, 1)
    assert (result.apcer, result.bpcer, result.auc) == approx((1 / 2, 1 / 3, 5 / 6))
    refusing = result.with_refusals
    assert (refusing.apcer, refusing.bpcer, refusing.auc) == approx((1 / 4, 2 / 4, 15.5 / 20))
    assert (result.species["unseen"].apcer, refusing.species["unseen"].apcer) == (None, 0)
    assert Metrics.model_validate_json(result.model_dump_json()) == result


def test_no_threshold_accepts_a_refusal():
    refusing = measured([1, None], attack=[None, None]).with_refusals
    assert (refusing.eer, refusing.bpcer10) == (0.5, 0.5)


def test_one_class_gives_what_it_can():
    result = measured([1, 9], threshold=5)
    assert (result.bpcer, result.apcer, result.auc, result.species) == (0.5, None, None, {})


@pytest.mark.parametrize(("count", "total"), [(0, 10), (3, 10), (10, 10), (7, 5000)])
def test_a_shares_interval_is_wilsons(count, total):
    expected = binomtest(count, total).proportion_ci(method="wilson")
    assert share_interval(count / total, total) == approx(expected, abs=2e-6)


def test_intervals_hold_the_true_figures():
    gap, normal, rng = 2, NormalDist(), np.random.default_rng(0)
    truths = {
        "auc": normal.cdf(gap / 2**0.5),
        "eer": normal.cdf(-gap / 2),
        "bpcer10": normal.cdf(-gap - normal.inv_cdf(0.1)),
        "bpcer100": normal.cdf(-gap - normal.inv_cdf(0.01)),
        "f_score": normal.cdf(gap / 2),
    }
    results = [measured(rng.normal(0, 1, 100), gap / 2, a=rng.normal(gap, 1, 100)) for _ in range(150)]
    for name, truth in truths.items():
        low, high = np.transpose([result.details[name].interval for result in results])
        assert np.mean((low <= truth) & (truth <= high)) >= 0.92, name
        assert np.median(high - low) < (0.9 if name == "bpcer100" else 0.5), name


@pytest.mark.parametrize(
    "change",
    [
        {"is_attack": ["attack", "bona_fide"]},
        {"is_attack": [None, True]},
        {"scores": [1]},
        {"scores": [1, np.inf]},
        {"species": ["a"]},
        {"threshold": np.nan},
        {"higher_is": "better"},
    ],
)
def test_arguments_that_make_no_sense(change):
    with pytest.raises(TiltproofError):
        measure(**{"is_attack": [False, True], "scores": [1, 2]} | change)
