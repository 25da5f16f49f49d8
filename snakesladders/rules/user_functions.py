"""Asking a user's function about the game, and making sure that it always answers alike."""

from collections.abc import Callable, Sequence
from typing import Any

from .._util.arguments import show
from ..errors import BoardError

# A function with few questions is asked them many times, lest chance repeat all its answers.
_FEWEST_ANSWERS = 500


def name_of(function: Callable[..., Any]) -> str:
    """What to call `function` in a message."""
    return getattr(function, "__name__", type(function).__name__)


def answers(
    function: Callable[..., Any],
    questions: Sequence[tuple[Any, ...]],
    read: Callable[[Any, tuple[Any, ...]], Any],
    refusal: Callable[[str, tuple[Any, ...], str | None], BoardError],
) -> list[Any]:
    """The function's answer to each question, after `read` has checked it.

    `read` raises ValueError for a faulty answer. `refusal` makes the error, from what the function
    did, the question, and a cure if the usual one does not apply.
    """

    def ask(question: tuple[Any, ...]) -> Any:
        try:
            answer = function(*question)
        except Exception as error:
            raise refusal(f"raised {error!r}", question, None) from error
        try:
            return read(answer, question)
        except ValueError as error:
            raise refusal(f"returned {show(answer)}", question, None) from error

    first = list(map(ask, questions))
    for _ in range(max(1, _FEWEST_ANSWERS // max(len(questions), 1))):
        for question, answer in zip(questions, first, strict=True):
            if ask(question) != answer:
                cure = "it is asked when the board is made, so it must not be random or keep state"
                raise refusal("gave different answers", question, cure)
    return first
