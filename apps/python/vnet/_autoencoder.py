"""The estimator for the task `reconstruction`."""

from __future__ import annotations

from typing import Any

import numpy as np
from sklearn.base import TransformerMixin

from ._base import Estimator
from ._columns import Column
from ._core import Floats


class Autoencoder(TransformerMixin, Estimator):
    """Learns to give back the rows of a frame or an array through a narrow layer, its code."""

    def fit(
        self, X: Any, y: Any = None, sample_weight: Any = None, *, groups: Any = None
    ) -> Autoencoder:
        """Trains on the rows of `X`. A pipeline may pass a `y`, which is not used."""
        out_of_fold = self._fit(X, None, "reconstruction", sample_weight, None, groups)
        self.oof_prediction_ = out_of_fold[:, 0]
        return self

    def reconstruction_error(self, X: Any) -> Floats:
        """Each row's mean squared error over its encoded inputs, which is high for an anomaly."""
        return self._predict(X)["predictions"][:, 0]

    def transform(self, X: Any) -> Floats:
        """Each row's code."""
        return self.hidden(X)

    def score(self, X: Any, y: Any = None) -> float:
        """The mean error with its sign turned, since scikit-learn looks for the highest score."""
        return -float(np.mean(self.reconstruction_error(X)))

    def _targets(self, y: Any) -> list[Column]:
        return []
