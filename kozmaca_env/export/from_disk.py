"""The module and the small bots as one plain script, for the example page opened from disk.

A browser loads no module and fetches nothing from a `file:` address, but it does run a script.
"""

import json
from base64 import b64encode
from collections.abc import Mapping

from kozmaca_env.export.data import data_module

_SMALL = 200_000  # bytes of weights: easy and normal, but not hard


def from_disk_script(sources: Mapping[str, str], weights: Mapping[str, Mapping[str, bytes]]) -> str:
    """A script whose import map gives each file as a `data:` address, from "kozmaca/index.js"."""
    urls = {
        game: {bot: _address(data) for bot, data in bots.items() if len(data) <= _SMALL}
        for game, bots in weights.items()
    }
    imports = {}
    for path, code in {**sources, "src/data.js": data_module(urls)}.items():
        if path.endswith(".js") and not path.startswith("example/"):
            folder = f"kozmaca/{path}".rpartition("/")[0]
            mapped = code.replace('from "./', f'from "{folder}/')
            imports[f"kozmaca/{path}"] = _address(mapped.encode(), "text/javascript")
    return (
        "// Written by `kozmaca export js`. Only the example needs it, and only from disk.\n"
        'document.head.append(Object.assign(document.createElement("script"), {\n'
        '  type: "importmap",\n'
        f"  textContent: JSON.stringify({json.dumps({'imports': imports})}),\n"
        "}));\n"
    )


def _address(data: bytes, kind: str = "application/octet-stream") -> str:
    return f"data:{kind};base64,{b64encode(data).decode()}"
