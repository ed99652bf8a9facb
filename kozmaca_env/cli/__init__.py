"""The commands. Importing this package loads none of them, as the trainer needs only `console`."""

from typing import Any


def main() -> None:
    from kozmaca_env.cli.commands import app
    from kozmaca_env.cli.console import run_app

    run_app(app)


def __getattr__(name: str) -> Any:
    if name != "app":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from kozmaca_env.cli.commands import app

    return app
