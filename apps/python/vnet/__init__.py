"""Multi-layer perceptrons for tables, as scikit-learn estimators."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ._host import DataWarning, Error

if TYPE_CHECKING:
    from ._estimators import Autoencoder, Classifier, Explanation, Regressor, load

__all__ = ["Autoencoder", "Classifier", "DataWarning", "Error", "Explanation", "Regressor", "load"]


def __getattr__(name: str) -> Any:
    # Importing scikit-learn takes a second, which the vnet command must not pay.
    if name == "__version__":
        return import_module("._library", __name__).version
    if name in __all__:
        return getattr(import_module("._estimators", __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
