"""Choose between hypotheses, from one measurement or from a histogram.

One convention holds throughout: Δχ² = χ²(H0) − χ²(H1) = 2 ln Λ, and large values favour H1.
"""

import importlib.util
import typing

if typing.TYPE_CHECKING:
    from ._public import *  # noqa: F403
else:
    # The maths loads on first use, so that the command and Jupyter's server never wait for SciPy.

    def _names() -> dict[str, typing.Any]:
        public = importlib.import_module("._public", __name__)
        return {name: value for name, value in vars(public).items() if not name.startswith("_")}

    def __dir__() -> list[str]:
        return list(_names())

    def __getattr__(name: str) -> typing.Any:
        if name.isidentifier() and importlib.util.find_spec(f".{name}", __name__):
            return importlib.import_module(f".{name}", __name__)
        if name == "__all__":
            return __dir__()
        if name.startswith("_") or name not in _names():
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return globals().setdefault(name, _names()[name])
