"""Self-play training. Public are the `kozmaca-train` command and `load_policy`."""

from typing import TYPE_CHECKING

__all__ = ["load_policy"]

if TYPE_CHECKING:
    from kozmaca_training.teacher import load_policy
else:

    def __getattr__(name: str) -> object:
        """Torch loads on first use, so that the command can say when it is missing."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from kozmaca_training.teacher import load_policy

        return load_policy
