"""The names that ``import hyptest`` offers."""

from .decision import *  # noqa: F403
from .histograms import *  # noqa: F403
from .results import Table as Table
from .tables import read_columns as read_columns
