import pickle
from pathlib import Path

import numpy as np
import pandas as pd

FIXTURES = Path(__file__).parents[1] / "fixtures"


def test_a_released_pickle_predicts_what_it_did():
    model = pickle.loads((FIXTURES / "format-2/classifier.pickle").read_bytes())
    expected = pd.read_csv(FIXTURES / "format-2/classifier.predictions.csv")
    rows = pd.read_csv(FIXTURES / "format-2/orders.csv", nrows=len(expected))
    rows = rows[["shop", "size", "price"]]
    assert model.predict(rows).tolist() == expected.prediction.tolist()
    np.testing.assert_allclose(model.predict_proba(rows)[:, 1], expected.p_yes, atol=1e-5)


def test_a_pickle_of_format_3_keeps_its_predictions_and_importances():
    model = pickle.loads((FIXTURES / "format-3/regressor.pickle").read_bytes())
    expected = pd.read_csv(FIXTURES / "format-3/regressor.predictions.csv")
    rows = pd.read_csv(FIXTURES / "format-2/orders.csv", nrows=len(expected))
    found = model.predict(rows[["shop", "size", "sold"]])
    np.testing.assert_allclose(found, expected.prediction, rtol=1e-5)
    np.testing.assert_allclose(model.feature_importances_, [0.51683, 0.45157, 0.03160], atol=1e-5)
