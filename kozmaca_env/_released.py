"""Keeps the first release's module paths importable: pickles and copied recipes hold them.

A class whose stored state has changed migrates it in its own `__setstate__`.
"""

import sys
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType

_PACKAGE = "kozmaca_env."
# Each released module, and the modules that now hold its names.
MOVED = {
    "arena.strangers": "arena.held_out",
    "arena.swings": "arena.outliers",
    "bots.options": "bots.slots",
    "cards": "base.cards",
    "checks": "base.checks",
    "console": "cli.console",
    "engine.stores": "engine.simd",
    "engine.stream": "engine.rng",
    "envs.company": "envs.opponents",
    "errors": "base.errors",
    "files": "storage.files storage.parsing storage.rules_file storage.validation",
    "fouls": "core.illegal",
    "game": "core.game",
    "history": "core.replay",
    "layout": "encoding.layout",
    "notation": "base.notation",
    "observation": "encoding.observation",
    "record": "storage.record",
    "resources": "storage.resources",
    "rewards": "encoding.rewards",
    "rows": "core.rows",
    "rules": "games.rules",
    "tables": "core.batch",
    "threads": "engine.threads",
    "vector": "bots.vector",
    "view": "core.view",
    "words": "base.vocabulary",
}
RENAMED = {
    "envs.company.Company": "envs.pickles.Company",
    "tables.Tables": "core.batch.Batch",
}


class _MovedModules(MetaPathFinder, Loader):
    def find_spec(self, name: str, *_: object, **__: object) -> ModuleSpec | None:
        moved = name.startswith(_PACKAGE) and name.removeprefix(_PACKAGE) in MOVED
        return ModuleSpec(name, self) if moved else None

    def exec_module(self, module: ModuleType) -> None:
        old = module.__name__.removeprefix(_PACKAGE)
        for home in MOVED[old].split():
            names = vars(import_module(_PACKAGE + home))
            vars(module).update({k: v for k, v in names.items() if not k.startswith("__")})
        for was, now in RENAMED.items():
            if was.rpartition(".")[0] == old:
                home, _, name = now.rpartition(".")
                renamed = getattr(import_module(_PACKAGE + home), name)
                setattr(module, was.rpartition(".")[2], renamed)


def keep_released_paths() -> None:
    sys.meta_path.append(_MovedModules())
