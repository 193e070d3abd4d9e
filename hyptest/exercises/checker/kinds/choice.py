"""Exercises whose answer is one of a few options."""

from functools import cached_property
from typing import Any

from ..answers import is_blank
from ..feedback import Feedback
from .base import NOT_ATTEMPTED, Exercise


class Choice(Exercise):
    """An exercise whose answer is one of a few words or letters, in either case.

    Parameters
    ----------
    right : str
        The right option.
    mistakes : list of (str, str)
        Every other option, each with what to say about it.
    moral : str, optional
        What to say about the right answer.

    Examples
    --------
    >>> print(Choice("b", [("a", "That is the likelihood.")]).judge("(A)"))
    ✗ Not yet. That is the likelihood.
    """

    def __post_init__(self) -> None:
        super().__post_init__()
        options = [self.right, *(option for option, _ in self.mistakes)]
        if not all(isinstance(option, str) and _plain(option) for option in options):
            raise TypeError(f"The options are {options}: give each as a word or letter, in quotes.")
        if len(options) < 2 or len(set(map(_plain, options))) < len(options):
            raise ValueError(
                f"The options are {options}: list every wrong one as a mistake, once. "
                "Capitals and brackets do not tell options apart."
            )

    @cached_property
    def _replies(self) -> dict[str, Feedback]:
        """In alphabetical order, which does not give the answer away."""
        replies = {option: Feedback("wrong", message) for option, message in self.mistakes}
        return dict(sorted({**replies, self.right: Feedback("right", self.moral)}.items()))

    def judge(self, answer: Any) -> Feedback:
        """Say whether `answer` is right and, if not, why not."""
        if is_blank(answer):
            return NOT_ATTEMPTED
        for option, reply in self._replies.items():
            if isinstance(answer, str) and _plain(answer) == _plain(option):
                return reply
        options = ", ".join(f'"{option}"' for option in self._replies)
        return Feedback("wrong", f"Answer with one of {options}, in quotes.")

    def lookup(self) -> dict[str, Any]:
        """What a web page needs to give the same replies as `judge`, ready for JSON."""
        options = [{"option": o, "reply": reply.as_dict()} for o, reply in self._replies.items()]
        blank = Feedback("not attempted", "Choose one of the options.")
        return {"kind": "choice", "options": options, "blank": blank.as_dict()}


def _plain(option: str) -> str:
    return option.strip("(). ").casefold()
