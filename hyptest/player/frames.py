"""What a demo shows at each position of its controls."""

import sys
import traceback
from base64 import b64encode
from collections.abc import Callable, Sequence
from html import escape
from typing import NamedTuple

from ..demos import Demo
from .controls import CannotShow, describe


class Frame(NamedTuple):
    """A JPEG, and the shapes and read-out that go with it. A failed frame has no JPEG."""

    backdrop: bytes
    html: str


class Frames:
    """The frames of the demo that `make_demo` returns.

    >>> from hyptest import demos
    >>> frames = Frames(demos.first_decision)
    >>> frames.controls[0].labels[20], "1.1%" in frames.at([20]).html
    ('200', True)
    """

    def __init__(self, make_demo: Callable[[], Demo]) -> None:
        self.demo = make_demo()
        if not isinstance(self.demo, Demo):
            raise CannotShow(
                f"The demo's function returned {type(self.demo).__name__}: end it with "
                "return demos.Demo(...)."
            )
        self.controls = [describe(name, widget) for name, widget in self.demo.controls.items()]
        self._has_failed = False

    def at(self, state: Sequence[int]) -> Frame:
        """The frame with each control at its position in `state`."""
        pairs = list(zip(self.controls, state, strict=True))
        values = {control.name: control.value_at(position) for control, position in pairs}
        try:
            self.demo.set(**values)
        except Exception as error:
            self.demo.canvas.figure.stale = True  # a half-drawn background must not be used again
            if not self._has_failed:  # the page may be handed out, so it quotes no code
                print(f"At {values}:\n{traceback.format_exc(-3)}", file=sys.stderr, flush=True)
            self._has_failed = True
            return _failed(f"{type(error).__name__}: {error}")
        # One control may limit another, and the picture must never disagree with the labels.
        for control, _ in pairs:
            wanted, held = values[control.name], self.demo.controls[control.name].value
            if held is not wanted and held != wanted:
                return _failed(f"With these settings, {control.description} cannot be {wanted}.")
        return Frame(bytes(self.demo.backdrop.value), self.demo.overlay.value)


def _failed(message: str) -> Frame:
    return Frame(b"", f'<pre role="alert">{escape(message)}</pre>')


def data_url(jpeg: bytes) -> str:
    """The address that holds a backdrop, or "" for a failed frame's."""
    return f"data:image/jpeg;base64,{b64encode(jpeg).decode()}" if jpeg else ""
