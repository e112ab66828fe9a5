"""Logistic regression, for the few weights that are fitted after the network."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def logistic_regression(inputs: NDArray[Any], outcomes: NDArray[Any], penalty: float = 0.1) -> NDArray[np.float64]:
    """inputs: (case, feature). outcomes: (case,), true or false. Newton's method, with an L2 penalty."""
    weights = np.zeros(inputs.shape[1])
    for _ in range(25):
        chances = 1 / (1 + np.exp(-inputs @ weights))
        curvature = inputs.T @ (inputs * (chances * (1 - chances))[:, None]) + penalty * np.eye(len(weights))
        weights += np.linalg.solve(curvature, inputs.T @ (outcomes - chances) - penalty * weights)
    return weights
