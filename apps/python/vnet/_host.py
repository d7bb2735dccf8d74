"""What the library has to tell, as Python expects to hear it."""

import sys
import warnings
from traceback import walk_stack


class Error(ValueError):
    """A failure that the command line would report, with its `hint` and its `exit_code`."""

    def __init__(self, message: str, hint: str, exit_code: int = 2) -> None:
        super().__init__(message, hint, exit_code)
        self.message = message
        self.hint = hint
        self.exit_code = exit_code

    def __str__(self) -> str:
        return f"{self.message}\nhint: {self.hint}"


class DataWarning(UserWarning):
    """Something in the data or the config is probably a mistake."""


class Host:
    """Gives one call its threads, and shows its progress and its warnings."""

    def __init__(self, n_jobs: int | None = None, verbose: bool | None = None) -> None:
        # As in scikit-learn, -1 is all cores and -2 all but one. The library takes 0 for all.
        self.threads = max(n_jobs or 0, 0)
        if n_jobs is not None and n_jobs < -1:
            from joblib import cpu_count

            self.threads = max(cpu_count() + 1 + n_jobs, 1)
        self._verbose = verbose
        self._line = ""

    def tick(self, phase: str, share: float) -> None:
        """Redraws the line of progress, if someone is watching."""
        is_watched = (
            self._verbose
            if self._verbose is not None
            else "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
        )
        line = f"vnet: {phase} {min(share, 1):4.0%}"
        if is_watched and line != self._line:
            print(f"\r{line:{len(self._line)}}", end="", file=sys.stderr, flush=True)
            self._line = line

    def clear(self) -> None:
        """Erases the line of progress."""
        if self._line:
            print(f"\r{'':{len(self._line)}}\r", end="", file=sys.stderr, flush=True)

    def warn(self, doubts: list[str]) -> None:
        """Warns at the line that called the package."""
        for text in doubts:
            packages = (
                frame.f_globals.get("__package__") for frame, _ in walk_stack(sys._getframe())
            )
            level = next((i for i, name in enumerate(packages, 1) if name != __package__), 1)
            warnings.warn(text, DataWarning, stacklevel=level)
