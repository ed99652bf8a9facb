import errno
import io
import sys
import warnings

import pytest
import typer

from kozmaca_env.base.errors import BadFile, KozmacaError
from kozmaca_env.cli import console


@pytest.fixture
def run(monkeypatch):
    """Run a command on a console with this encoding; give its exit code, output and errors."""

    def run(command, encoding="utf-8"):
        app = typer.Typer()
        app.command()(command)
        streams = [io.TextIOWrapper(io.BytesIO(), encoding, newline="\n") for _ in range(2)]
        with monkeypatch.context() as patch, pytest.raises(SystemExit) as leaving:
            patch.setattr(console, "on_compile", lambda callback: None)
            patch.setattr(sys, "argv", ["kozmaca"])
            patch.setattr(sys, "stdout", streams[0])
            patch.setattr(sys, "stderr", streams[1])
            console.run_app(app)
        for stream in streams:
            stream.seek(0)
        return leaving.value.code, *(stream.read() for stream in streams)

    return run


@pytest.mark.parametrize(
    ("encoding", "shown"),
    [
        ("utf-8", "Koz Maça: Q♠, kız ±1"),
        ("cp1254", "Koz Maça: QS, kız ±1"),
        ("ascii", "Koz Maca: QS, kiz +/-1"),
    ],
)
def test_a_console_shows_what_it_can(run, encoding, shown):
    assert run(lambda: print("Koz Maça: Q♠, kız ±1"), encoding) == (0, shown + "\n", "")


@pytest.mark.parametrize(
    ("error", "code", "line"),
    [
        (BadFile("maç.json is empty"), 2, "error: mac.json is empty"),
        (OSError(errno.ENOSPC, "No space left", "runs"), 1, "error: No space left: runs"),
        (KeyboardInterrupt(), 130, ""),
    ],
)
def test_a_failure_is_one_line_and_an_exit_code(run, error, code, line):
    def command():
        raise error

    found, out, err = run(command, "ascii")
    assert (found, out, err.strip()) == (code, "", line)


def test_a_warning_is_one_plain_line(run):
    found = run(lambda: warnings.warn("hard knows other rules", stacklevel=1))
    assert found == (0, "", "warning: hard knows other rules\n")


def test_a_missing_extra_is_answered_with_its_install_command(monkeypatch):
    monkeypatch.setattr(console, "find_spec", lambda name: None if name == "uvicorn" else name)
    console.require_extra("train")
    with pytest.raises(KozmacaError, match=r"uvicorn not installed.*pip install .*\[table\]"):
        console.require_extra("table")
