"""Simulated agents, for the comparison's false-verdict rate and power.

`python -m tests.experiments.comparison.simulation` prints the table in docs/comparison.md.
"""

from dataclasses import dataclass

import numpy as np

from experiments.comparison.statistics import ALPHA, Observations, build_sample, compare_samples


@dataclass(frozen=True)
class Scenario:
    item_count: int
    repetitions: int
    baseline_repetitions: int
    score_count: int
    correlation: float = 0.0  # between any two scores, before they are made boolean or skewed
    missing_rate: float = 0.0  # of each score, independently for each row

    def draw_scores(self, random, drop):
        """Return the arguments of `compare_scores`. The run is `drop` standard deviations worse."""
        difficulty = random.normal(0.5, 1, (self.item_count, 1))
        run = self._draw_run(random, difficulty - drop, self.repetitions)
        baseline = self._draw_run(random, difficulty, self.baseline_repetitions)
        return [list(zip(*both, strict=True)) for both in zip(run, baseline, strict=True)]

    def _draw_run(self, random, means, repetitions):
        size = (self.item_count, repetitions)
        shared = self.correlation**0.5 * random.normal(size=size)
        for index in range(self.score_count):
            quality = means + shared + (1 - self.correlation) ** 0.5 * random.normal(size=size)
            values = np.exp(quality) if index % 2 else (quality > 0) * 1.0
            is_present = random.random(size) >= self.missing_rate
            yield [row[mask].tolist() for row, mask in zip(values, is_present, strict=True)]


SCENARIOS = [
    Scenario(20, 1, 1, 1),
    Scenario(40, 1, 1, 4, correlation=0.9),
    Scenario(40, 1, 1, 10),
    Scenario(8, 3, 3, 4, correlation=0.5),
    Scenario(20, 3, 3, 10, correlation=0.9),
    Scenario(10, 20, 20, 2, correlation=0.5),
    Scenario(20, 1, 20, 2, correlation=0.5),
    Scenario(20, 5, 2, 3, correlation=0.9, missing_rate=0.2),
]


def compare_scores(*scores, **options):
    """Each score is a list of (run values, baseline values), one for each item."""

    def build_observations(lists):
        items = np.repeat(np.arange(len(lists)), list(map(len, lists)))
        return Observations(items, np.array([value for each in lists for value in each], float))

    return compare_samples(
        [
            build_sample(
                *(build_observations([pair[i] for pair in score]) for i in (0, 1)), **options
            )
            for score in scores
        ]
    )


def get_joint_verdicts(scores):
    return {result.verdict for result in compare_scores(*scores)}


def get_holm_verdicts(scores):
    """The gate of 0.1.0: a sign-flip test of each score's item means, with Holm's correction."""
    results = [
        compare_scores([_average_equal_counts(*pair) for pair in score if all(pair)])[0]
        for score in scores
    ]
    verdicts = set()
    for rank, result in enumerate(sorted(results, key=lambda result: result.p_value)):
        if result.p_value * (len(results) - rank) > ALPHA:
            break
        verdicts.add(result.verdict)
    return verdicts


def _average_equal_counts(values, baseline_values):
    count = min(len(values), len(baseline_values))
    return [sum(values[:count]) / count], [sum(baseline_values[:count]) / count]


def measure_false_verdict_rate(scenario, get_verdicts, trial_count):
    trials = _simulate(scenario, get_verdicts, trial_count, drop=0)
    return sum(bool(verdicts - {"inconclusive"}) for verdicts in trials) / trial_count


def measure_power(scenario, get_verdicts, trial_count):
    """The drop shrinks with the number of rows, so that no scenario's power is near 0 or 1."""
    harmonic_sum = 1 / scenario.repetitions + 1 / scenario.baseline_repetitions
    drop = 3 * (harmonic_sum / scenario.item_count) ** 0.5
    trials = _simulate(scenario, get_verdicts, trial_count, drop)
    return sum("regressed" in verdicts for verdicts in trials) / trial_count


def _simulate(scenario, get_verdicts, trial_count, drop):
    random = np.random.default_rng(1)
    return (get_verdicts(scenario.draw_scores(random, drop)) for _ in range(trial_count))


if __name__ == "__main__":
    for scenario in SCENARIOS:
        rates = [
            measure(scenario, get_verdicts, trial_count)
            for measure, trial_count in ((measure_false_verdict_rate, 500), (measure_power, 200))
            for get_verdicts in (get_joint_verdicts, get_holm_verdicts)
        ]
        print(scenario, *(f"{rate:.1%}" for rate in rates), flush=True)
