"""`kozmaca play`: the table, in a browser or in the terminal."""

import threading
import webbrowser
from pathlib import Path
from typing import Annotated

import typer

from kozmaca_env.base.errors import KozmacaError
from kozmaca_env.cli.console import require_extra
from kozmaca_env.cli.options import BOT_HELP, RulesOption, SeedOption, house_rules
from kozmaca_env.play.catalogue import Catalogue
from kozmaca_env.play.move_request import match_rules
from kozmaca_env.play.preset import Preset
from kozmaca_env.play.session import Match
from kozmaca_env.play.store import Store, new_match_id
from kozmaca_env.play.terminal import Terminal


def play(
    game: Annotated[
        str | None,
        typer.Option(
            "--game", "-g", metavar="GAME", help="kozmaca (partnership), kozmaca_solo or batak."
        ),
    ] = None,
    bot: Annotated[
        list[str] | None,
        typer.Option(
            "--bot",
            metavar="BOT",
            help=f"{BOT_HELP}. NAME=BOT names it. Repeat to offer several.",
            show_default="normal",
        ),
    ] = None,
    hands: Annotated[
        int | None,
        typer.Option(metavar="N", help="Hands in a Koz Maça match.", show_default="10"),
    ] = None,
    rules: RulesOption = None,
    seed: SeedOption = None,
    port: Annotated[
        int | None,
        typer.Option(
            min=0,
            max=65535,
            metavar="P",
            help="The port on 127.0.0.1; 0 is any free one.",
            show_default="8451 if free",
        ),
    ] = None,
    no_browser: Annotated[
        bool, typer.Option("--no-browser", help="Serve without opening a browser.")
    ] = False,
    terminal: Annotated[
        bool, typer.Option("--terminal", help="Play here, with typed cards.")
    ] = False,
    resume: Annotated[
        bool, typer.Option("--resume", help="Carry on with the latest unfinished match.")
    ] = False,
    matches: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR",
            file_okay=False,
            help="Where matches are kept.",
            show_default="in your settings folder",
        ),
    ] = None,
) -> None:
    """Play a match against the bots, and serve their moves at /api/move."""
    if terminal and (port is not None or no_browser):
        raise KozmacaError("--terminal starts no server, so it takes no --port or --no-browser")
    if resume and (hands, rules, seed) != (None, None, None):
        raise KozmacaError(
            "--resume keeps the match's own rules and deals; leave those options out"
        )
    if not terminal:
        require_extra("table")
    catalogue = Catalogue(bot or ())
    chosen_rules = house_rules(rules) | ({} if hands is None else {"hands": hands})
    preset = Preset.of(catalogue, game, chosen_rules, seed)
    store = Store(matches or Path(typer.get_app_dir("kozmaca")) / "matches")

    resumed = _unfinished(store, catalogue, game) if resume else None
    if terminal:
        Terminal(*(resumed or _new_match(preset)), catalogue, store).run()
    else:
        _serve(store, catalogue, preset, port, not no_browser, f"#{resumed[0]}" if resumed else "")


def _unfinished(store: Store, catalogue: Catalogue, game: str | None) -> tuple[str, Match]:
    found = store.latest_unfinished(
        lambda bot, its: game in (None, its) and catalogue.plays(bot, its)
    )
    if found is None:
        raise KozmacaError(
            f"there is no unfinished {game or ''}{' ' * bool(game)}match in {store.folder}; "
            "one against a bot of your own needs the same --bot"
        )
    return found


def _new_match(preset: Preset) -> tuple[str, Match]:
    rules = match_rules(preset.game or "kozmaca", preset.house_rules)
    return new_match_id(), Match.start(rules, preset.bot or "normal", preset.seed)


def _serve(
    store: Store, catalogue: Catalogue, preset: Preset, port: int | None, browser: bool, place: str
) -> None:
    from kozmaca_env.play.web import server

    with server.listen(port) as listener:
        app = server.create_app(store, catalogue, preset)
        server.warm_up(catalogue)
        address = f"http://{server.HOST}:{listener.getsockname()[1]}/"
        print(f"The table is at {address}{place}  (Ctrl-C stops it; matches are kept)")
        print(
            f"The move API is at {address}api/move, for {', '.join(catalogue.names())}", flush=True
        )
        if browser:  # a text browser would not return until it is closed
            threading.Thread(target=webbrowser.open, args=[address + place], daemon=True).start()
        try:
            server.server_for(app).run([listener])
        except KeyboardInterrupt:
            print()
