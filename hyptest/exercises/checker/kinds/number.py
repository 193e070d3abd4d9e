"""Exercises whose answer is a number."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ....arguments import Floats
from ..answers import as_numbers, brief, is_blank, wrong_form
from ..feedback import Feedback
from ..rules import ReplyRule, first_reply, rules_for, slips
from ..tolerance import STANDARD_ERRORS, Intervals, finite
from .base import NOT_ATTEMPTED, Numerical

_OTHERWISE = "{answer} is not the answer. The hint below may help."
_PARTLY = (
    "{answer} is not the answer, but it is right in position {parts} (counting from 1). "
    "The hint below may help."
)
_UNREADABLE = (
    "Type a number or some arithmetic, such as 8100, 0.25, 1.2e-7 or 3 / (3 + 5). "
    "Use a decimal point, and leave out commas, units and per cent signs."
)


@dataclass(frozen=True, kw_only=True)
class Number(Numerical):
    """An exercise whose answer is a number, or a list of them.

    Parameters
    ----------
    right : float or array_like
        The right answer, unrounded.
    mistakes : list of (answer, str), optional
        Likely wrong answers, each with what to say about it.
    moral : str, optional
        What to say about the right answer.
    figures : int, default 3
        An answer passes if it is less than one unit out in this significant figure.
    rtol, atol : float, optional
        It also passes within ``atol + rtol * abs(right)``.
    whole : bool, default False
        The answer is a count, and must be exact.
    standard_error : float or array_like, optional
        That of the simulation which the question asks for. Four of them pass.

    Examples
    --------
    >>> two_sixes = Number(1 / 36, [(1 / 3, "Multiply the chances. Do not add them.")])
    >>> print(two_sixes.judge(0.333))
    ✗ Not yet. Multiply the chances. Do not add them.
    >>> print(two_sixes.judge(0.0278))
    ✓ Right.
    """

    standard_error: Any = 0.0

    def __post_init__(self) -> None:
        super().__post_init__()
        right = self._target
        if np.size(self.standard_error) not in (1, right.size):
            raise ValueError(
                f"standard_error is {brief(self.standard_error)}: give one, or one for each number."
            )
        if self.whole and not np.allclose(right, np.round(right), rtol=0):
            raise ValueError(f"right is {brief(right)}, but whole=True: round it as students must.")
        for wrong, message in self.mistakes:
            numbers = _finite_numbers(f"The mistake {message!r}", wrong)
            if numbers.shape != right.shape:
                raise ValueError(
                    f"The mistake {message!r} is {brief(wrong)}: give it as many numbers as the "
                    f"right answer, {brief(right)}."
                )
            reach = self.tolerance.margin(right) + self.tolerance.margin(numbers)
            if np.any(self.standard_error) and np.all(np.abs(numbers - right).ravel() < reach):
                raise ValueError(
                    f"A simulation with the mistake {message!r} could pass by luck. Ask for more "
                    f"toys, until it is over {2 * STANDARD_ERRORS} standard errors from the answer."
                )
        self.validate()

    @cached_property
    def _target(self) -> Floats:
        return _finite_numbers("right", self.right)

    @cached_property
    def _rules(self) -> list[ReplyRule]:
        right = finite(self._target)
        mistakes = [(finite(_finite_numbers("", w)), message) for w, message in self.mistakes]
        return rules_for(right, mistakes, self.moral, self.tolerance) + slips(right, self.tolerance)

    @cached_property
    def _parts(self) -> Intervals:
        return self.tolerance.passing(finite(self._target))

    def judge(self, answer: Any) -> Feedback:
        """Say whether `answer` is right and, if not, what probably went wrong."""
        if is_blank(answer):
            return NOT_ATTEMPTED
        numbers = as_numbers(answer)
        if (fault := wrong_form(answer, self._target.shape)) or numbers is None:
            return Feedback("wrong", fault)
        if (reply := first_reply(self._rules, finite(numbers))) is not None:
            return reply
        parts = ", ".join(map(str, 1 + np.flatnonzero(self._parts.hold(finite(numbers)))))
        message = _PARTLY if parts else _OTHERWISE
        return Feedback("wrong", message.format(answer=brief(answer), parts=parts))

    def lookup(self) -> dict[str, Any]:
        """What a web page needs to give the same replies as `judge`, ready for JSON."""
        return {
            "kind": "number",
            "size": self._target.size,
            "rules": [
                {"intervals": rule.intervals.as_lists(), "reply": rule.reply.as_dict()}
                for rule in self._rules
            ],
            "parts": self._parts.as_lists(),
            "otherwise": Feedback("wrong", _OTHERWISE).as_dict(),
            "partly": Feedback("wrong", _PARTLY).as_dict(),
            "blank": NOT_ATTEMPTED.as_dict(),
            "not_numbers": Feedback("wrong", _UNREADABLE).as_dict(),
        }


def _finite_numbers(name: str, value: Any) -> Floats:
    numbers = as_numbers(value)
    if numbers is None:
        raise TypeError(
            f"{name} is {brief(value)}: Number takes a number or a list of them. "
            "Use Choice for words, and Function for a function."
        )
    if not numbers.size or not np.isfinite(numbers).all():
        raise ValueError(f"{name} is {brief(value)}: give one or more finite numbers.")
    return numbers
