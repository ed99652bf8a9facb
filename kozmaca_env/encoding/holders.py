"""What the encoders ask of the objects that hold rows."""

from typing import Protocol

from kozmaca_env.engine.state import Rows
from kozmaca_env.games.rules import Rules


class OneRow(Protocol):
    """A `Game`."""

    rules: Rules
    _rows: Rows


class ManyRows(Protocol):
    """A `Batch` or `Views`."""

    rules: Rules
    rows: Rows
