"""Sections 12 and 13: their models, and the sums in their worked answers."""

import pytest

from autodiff.batch_pitfall import CARD_BYTES, WEIGHTS_7B, activations
from closing import policies, restart


@pytest.mark.parametrize(("arrivals", "capacity", "stall"), [(3000, 5000, 30), (9, 10, 7)])
def test_recovery_agrees_with_a_queue_followed_second_by_second(arrivals, capacity, stall):
    lengths = [arrivals]
    while lengths[-1] > 0:
        served = capacity if len(lengths) >= stall else 0
        lengths.append(lengths[-1] + arrivals - served)
    assert restart.recovery(arrivals, capacity, stall) == (max(lengths), len(lengths))


def test_a_server_with_no_spare_capacity_never_recovers():
    with pytest.raises(ValueError, match="never empties"):
        restart.recovery(3000, 3000, 30)


def test_restart_of_the_hypothetical_server():
    assert restart.recovery(4500, restart.CAPACITY, 30) == (135_000, 300)


@pytest.mark.parametrize(("trials", "holds"), [(200, True), (10, False), (2000, False)])
def test_choosing_for_each_run_gains_little_when_one_kind_of_run_dominates(
    trials, holds, monkeypatch
):
    monkeypatch.setattr(policies, "TRIALS", trials)
    assert policies.claims({})["both_fixed_lose"] == holds


@pytest.mark.parametrize(("trials", "better"), [(116, "compiled"), (117, "eager")])
def test_the_better_fixed_policy_depends_on_the_number_of_trials(trials, better):
    seconds = policies.policy_seconds(trials)
    assert min(["eager", "compiled"], key=lambda name: sum(seconds[name])) == better


@pytest.mark.parametrize(("sequence", "batch"), [(1024, 9), (2048, 3)])
def test_largest_batch_beside_the_weights(sequence, batch):
    assert (CARD_BYTES - WEIGHTS_7B) // sum(activations(1, sequence)) == batch
