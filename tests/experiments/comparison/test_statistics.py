import itertools
import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from experiments.comparison import permutations
from experiments.comparison.statistics import ALPHA, PairedResult
from tests.experiments.comparison import simulation
from tests.experiments.comparison.simulation import compare_scores

TRIALS = 300
MAX_FALSE_VERDICT_RATE = ALPHA + 3 * math.sqrt(ALPHA * (1 - ALPHA) / TRIALS)
TENTHS = st.integers(0, 10)


def compare_means(values, baseline_values, **options):
    score = [([new], [old]) for new, old in zip(values, baseline_values, strict=True)]
    return compare_scores(score, **options)[0]


def build_regression(worse_count, item_count, repetitions=1, scale=1):
    right, wrong = [scale] * repetitions, [0] * repetitions
    return [(wrong, right)] * worse_count + [(right, right)] * (item_count - worse_count)


def calculate_exact_p_value(score, shift=0):
    """By brute force, in rational numbers, after subtracting `shift` from the run's values."""

    def list_differences(values, baseline_values):
        pooled = [Fraction(value) - shift for value in values] + list(baseline_values)
        totals = map(sum, itertools.combinations(pooled, len(values)))
        return [
            Fraction(total, len(values)) - Fraction(sum(pooled) - total, len(baseline_values))
            for total in totals
        ]

    totals = list(map(sum, itertools.product(*itertools.starmap(list_differences, score))))
    tail = min(sum(t <= totals[0] for t in totals), sum(t >= totals[0] for t in totals))
    return min(1, 2 * tail / len(totals))


def build_scores(max_repetitions, min_items, max_items):
    values = st.lists(TENTHS, min_size=1, max_size=max_repetitions)
    return st.lists(st.tuples(values, values), min_size=min_items, max_size=max_items)


def divide_by_ten(score, shift=0):
    return [([(v + shift) / 10 for v in new], [v / 10 for v in old]) for new, old in score]


@settings(derandomize=True, deadline=None, max_examples=60)
@given(build_scores(1, 1, 9) | build_scores(3, 1, 3))
def test_few_values_get_the_exact_p_value(score):
    assert compare_scores(divide_by_ten(score))[0].p_value == calculate_exact_p_value(score)


@pytest.mark.parametrize(
    "score",
    [
        [([value], [0]) for value in (3, -1, 4, 1, 5, 9, 2, 6)],
        [([3, 8], [1, 0, 2]), ([5], [7, 1]), ([9, 4, 6], [2, 3])],
    ],
)
def test_the_interval_holds_the_shifts_that_the_test_does_not_reject(score):
    def is_rejected(shift):
        return calculate_exact_p_value(score, shift) <= ALPHA

    [result] = compare_scores(score)
    step, low, high = Fraction(1, 1000), Fraction(result.low), Fraction(result.high)
    assert is_rejected(low - step) and not is_rejected(low + step)
    assert is_rejected(high + step) and not is_rejected(high - step)


@settings(derandomize=True, deadline=None, max_examples=80)
@given(
    st.lists(
        st.tuples(build_scores(1, 4, 30) | build_scores(4, 0, 12), st.integers(-5, 5)),
        min_size=1,
        max_size=4,
    )
)
def test_interval_p_value_and_verdict_agree_and_repeat(shifted_scores):
    scores = list(itertools.starmap(divide_by_ten, shifted_scores))
    results = compare_scores(*scores)
    assert results == compare_scores(*scores)
    for result in results:
        assert (result.verdict == "improved") == ((result.low or 0) > 0)
        assert (result.verdict == "regressed") == ((result.high or 0) < 0)
        assert (result.verdict != "inconclusive") == (result.p_value <= ALPHA)
        assert result.smallest_p_value <= result.p_value
        if result.low is not None:
            assert result.low - 1e-9 <= result.difference <= result.high + 1e-9


def test_swapping_runs_of_one_repetition_mirrors_the_result():
    values, baseline_values = np.random.default_rng(0).random((2, 50))
    result, swapped = compare_means(values, baseline_values), compare_means(baseline_values, values)
    assert result.p_value == swapped.p_value
    assert (result.low, result.high) == pytest.approx((-swapped.high, -swapped.low))


def test_five_pairs_can_show_nothing_and_six_can():
    five, six = (compare_means([0] * count, [1] * count) for count in (5, 6))
    assert (five.verdict, five.low, five.high) == ("inconclusive", None, None)
    assert five.p_value == five.smallest_p_value == 2 / 32
    assert (six.verdict, six.low, six.high, six.p_value) == ("regressed", -1, -1, 2 / 64)


@pytest.mark.parametrize("item_count", [6, 40, 5000])
@pytest.mark.parametrize("score_count", [1, 4, 10])
def test_scorers_that_agree_find_six_newly_wrong_items(item_count, score_count):
    scores = [build_regression(6, item_count, scale=0.3 * 7**n) for n in range(score_count)]
    results = compare_scores(*scores)
    assert {result.verdict for result in results} == {"regressed"}
    assert {result.p_value for result in results} == {compare_scores(scores[0])[0].p_value}


def test_scores_that_barely_change_do_not_hide_a_regression():
    others = [build_regression(count, 40)[::-1] for count in (0, 1, 4)]
    assert compare_scores(build_regression(6, 40), *others)[0].verdict == "regressed"


def test_independent_changes_are_corrected():
    score = build_regression(6, 16)
    results = compare_scores(score, score[::-1])
    assert [result.verdict for result in results] == ["inconclusive"] * 2
    assert results[0].p_value == 1 - (1 - 2 / 64) ** 2


def test_a_clear_improvement_does_not_hide_another_scores_regression():
    improvement = [(old, new) for new, old in build_regression(20, 40)[::-1]]
    results = compare_scores(build_regression(6, 40), improvement)
    assert [result.verdict for result in results] == ["regressed", "improved"]


@pytest.mark.parametrize("item_count", [5, 40, 5000])
def test_five_items_that_fail_in_three_repetitions_are_a_regression(item_count):
    [result] = compare_scores(build_regression(5, item_count, repetitions=3))
    assert (result.verdict, result.worse) == ("regressed", 5)
    assert result.p_value < 0.001


def test_every_repetition_counts_and_every_item_weighs_the_same():
    [result] = compare_scores([([1, 0, 1, 1], [0, 0]), ([1] * 20, [0] * 20)])
    assert (result.pairs, result.mean, result.baseline_mean) == (2, 0.875, 0)
    assert list(result.better_items) == [1, 0]


def test_lower_can_be_better():
    result = compare_means([1] * 9 + [3, 2], [2] * 11, higher_is_better=False)
    assert (result.verdict, result.better, result.worse) == ("improved", 9, 1)
    assert result.difference == pytest.approx(-8 / 11)


def test_no_pairs():
    assert compare_scores([]) == [PairedResult()]
    empty, other = compare_scores([], build_regression(6, 6))
    assert (empty, other.verdict) == (PairedResult(), "regressed")


def test_rounding_is_no_difference():
    result = compare_means([0.1 + 0.2] * 30, [0.3] * 30)
    assert (result.verdict, result.better, result.difference) == ("inconclusive", 0, 0)


def test_huge_scores_give_finite_numbers():
    [result] = compare_scores([([1.7e308] * 2, [-1.7e308] * 2)] * 20)
    assert result.verdict == "improved"
    assert all(map(math.isfinite, (result.mean, result.difference, result.low, result.high)))


@pytest.mark.parametrize(("item_count", "repetitions"), [(100_000, 1), (2_000, 20)])
def test_many_values_match_the_normal_interval(item_count, repetitions):
    values = np.random.default_rng(1).normal(0, 1, (item_count, 2, repetitions))
    [result] = compare_scores(values.tolist())
    margin = 1.96 * math.sqrt(2 / (item_count * repetitions))
    assert result.high - result.difference == pytest.approx(margin, rel=0.08)
    assert result.difference - result.low == pytest.approx(margin, rel=0.08)


@pytest.fixture
def few_permutations(monkeypatch):
    """The test is valid with any number of random permutations, and a tenth is quicker."""
    monkeypatch.setattr(permutations, "RANDOM_PERMUTATIONS", 1000)
    monkeypatch.setattr(permutations, "MAX_EXACT_PERMUTATIONS", 1000)


@pytest.mark.slow
@pytest.mark.usefixtures("few_permutations")
@pytest.mark.parametrize("scenario", simulation.SCENARIOS, ids=str)
class TestSimulatedAgents:
    def test_equal_agents_rarely_get_a_verdict(self, scenario):
        rate = simulation.measure_false_verdict_rate(
            scenario, simulation.get_joint_verdicts, TRIALS
        )
        assert rate <= MAX_FALSE_VERDICT_RATE

    def test_power_is_at_least_that_of_sign_flips_with_holms_correction(self, scenario):
        power = simulation.measure_power(scenario, simulation.get_joint_verdicts, 40)
        assert power >= simulation.measure_power(scenario, simulation.get_holm_verdicts, 40) > 0
