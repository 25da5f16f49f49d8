"""What the library raises and warns."""

import inspect
import warnings


class BoardError(ValueError):
    """A board, a rule or a line-up of players that cannot be played."""


class EndlessError(BoardError):
    """Jumps that go round in a cycle, or a turn that could go on for ever."""


class LimitError(ValueError):
    """A request beyond one of the library's stated limits."""


class BoardLimitError(BoardError, LimitError):
    """A board that is itself beyond a limit."""


class AccuracyError(ArithmeticError):
    """An answer that cannot be computed to the stated accuracy."""


class UnfinishedGamesWarning(UserWarning):
    """Some simulated games were trapped or reached ``max_turns``."""


class MissingValueWarning(UserWarning):
    """Part of a result is out of reach, and is NaN."""


class LongCallWarning(UserWarning):
    """An exact answer has been begun that will take more than about a minute."""


class NoEffectWarning(UserWarning):
    """A setting was varied, and every value of it gave the same results."""


class SkippedSquareWarning(UserWarning):
    """A piece starts on a jump, a chance or a choice, which does not act at the outset."""


class SkippedInputWarning(UserWarning):
    """Part of a file that cannot change the game was skipped: a numbered row with no jump."""


def warn(message: str, category: type[Warning]) -> None:
    """Warn at the user's own line, however deep in the package the cause lies."""
    frame, level = inspect.currentframe(), 1
    passed_over = __package__, "functools"  # The second calls our cached properties.
    while frame and frame.f_globals.get("__name__", "").partition(".")[0] in passed_over:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)
