"""Print pip constraints that pin each dependency to the lower bound in pyproject.toml."""

import tomllib
from pathlib import Path

project = tomllib.loads(Path("pyproject.toml").read_text(encoding="utf-8"))["project"]
extras = project["optional-dependencies"]
for requirement in project["dependencies"] + extras["train"] + extras["table"] + extras["onnx"]:
    name, lowest = requirement.split(">=")
    if name != "torch":  # each torch release is several GB, so CI installs only one
        print(f"{name}=={lowest}")
