import pickle
from pathlib import Path

import numpy as np
import pandas as pd

FIXTURES = Path(__file__).parents[1] / "fixtures" / "format-2"


def test_a_released_pickle_predicts_what_it_did():
    model = pickle.loads((FIXTURES / "classifier.pickle").read_bytes())
    expected = pd.read_csv(FIXTURES / "classifier.predictions.csv")
    rows = pd.read_csv(FIXTURES / "orders.csv", nrows=len(expected))[["shop", "size", "price"]]
    assert model.predict(rows).tolist() == expected.prediction.tolist()
    np.testing.assert_allclose(model.predict_proba(rows)[:, 1], expected.p_yes, atol=1e-5)
