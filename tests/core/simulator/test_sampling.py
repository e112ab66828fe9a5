import numpy as np

from graphtalk.simulator.network import _choose


def test_a_chance_picks_by_cumulative_probability_and_never_from_the_tail():
    row = np.log(np.array([0.2, 0.001, 0.5, 0.3], np.float32))
    chances = np.array([0, 0.19, 0.21, 0.69, 0.71, 1 - 2**-24], np.float32)
    assert _choose(np.tile(row, (6, 1)), 1, chances).tolist() == [0, 0, 2, 2, 3, 3]
    # Squared, the shares are 4, 25 and 9 in 38.
    assert _choose(np.tile(row, (2, 1)), 0.5, np.array([0.1, 0.11], np.float32)).tolist() == [0, 2]


def test_a_masked_token_is_not_drawn():
    logits = np.array([[-np.inf, 0, 0], [9, -np.inf, 9]], np.float32)
    assert _choose(logits, 2, np.array([0, 0.5], np.float32)).tolist() == [1, 2]
