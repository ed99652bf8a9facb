"""A run's settings. Everything is checked before any work starts."""

from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from kozmaca_env.bots.network import Shape
from kozmaca_env.games.rules import Rules
from kozmaca_env.storage.files import check_version, find_config, read_toml, validate

CONFIG_VERSION = 1
FEWEST_HANDS = 8
BUDGETS = ("minutes", "cpu_minutes", "updates")

Share = Annotated[float, Field(ge=0, le=1)]
Minutes = Annotated[float, Field(gt=0, le=1e6)]


class _Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True, allow_inf_nan=False)


class Learning(_Settings):
    hands: Annotated[int, Field(ge=FEWEST_HANDS, le=65_536)] = 512
    minibatch: Annotated[int, Field(ge=64, le=262_144)] = 2048
    learning_rate: Annotated[float, Field(gt=0, le=0.1)] | None = None
    weight_decay: Share = 0.0
    entropy_start: Share | None = None
    entropy_end: Share = 0.01
    trace: Share = 0.7
    trust_after: Annotated[int, Field(ge=0, le=10**6)] = 0
    correction: Share = 0.5
    clip: Annotated[float, Field(gt=0, le=1)] = 0.2
    least_chance: Share = 0.01
    precision: Literal["auto", "bfloat16", "float32"] = "auto"


class Pupil(_Settings):
    """A small network that imitates the trained one."""

    updates: Annotated[int, Field(ge=1, le=100_000)] = 10
    width: Annotated[int, Field(ge=4, le=1024)] = 32
    context: Annotated[int, Field(ge=4, le=2048)] = 64

    @property
    def shape(self) -> Shape:
        return Shape(width=self.width, context=self.context, blocks=1)


class Level(Pupil):
    temperature: Annotated[float, Field(ge=0, le=100)] = 1.0


class Config(_Settings):
    version: int = CONFIG_VERSION
    game: Literal["kozmaca", "kozmaca_solo", "batak"]
    seed: Annotated[int, Field(ge=0, lt=2**63)] = 0
    minutes: Minutes | None = None
    cpu_minutes: Minutes | None = None
    updates: Annotated[int, Field(ge=1, le=10**9)] | None = None
    init: str | None = None
    against: str | None = None
    checkpoint_seconds: Annotated[float, Field(ge=0, le=86_400)] = 30.0
    evaluation_deals: Annotated[int, Field(ge=2, le=100_000)] = 400
    rules: dict[str, Any] = {}
    policy: Shape = Shape()
    critic: Shape = Shape()
    learning: Learning = Learning()
    easy: Level = Level()
    normal: Level = Level()
    reader: Pupil = Pupil()

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if len(given := [name for name in BUDGETS if getattr(self, name)]) > 1:
            raise ValueError(f"give one budget, not {' and '.join(given)}")
        if self.rules.keys() & {"match", "game"}:
            raise ValueError("rules: training plays single hands of the config's game")
        Rules.of(self.game, **self.rules)
        return self

    @property
    def hand_rules(self) -> Rules:
        return Rules.of(self.game, **self.rules)

    @property
    def budget(self) -> tuple[str, float]:
        given = ((name, getattr(self, name)) for name in BUDGETS if getattr(self, name))
        return next(given, ("minutes", 2.0))

    @property
    def learning_rate(self) -> float:
        """A run that carries on from a bot starts gently, so as not to undo it."""
        return self.learning.learning_rate or (1e-3 if self.init else 6e-3)

    def entropy(self, progress: float) -> float:
        start, end = self.learning.entropy_start, self.learning.entropy_end
        if start is None:
            start = end if self.init else 0.05
        return start + (end - start) * progress

    def changed(self, changes: dict[str, Any]) -> "Config":
        """With the command line's settings; its budget replaces the file's."""
        cleared = dict.fromkeys(BUDGETS) if changes.keys() & BUDGETS else {}
        return validate(Config, self.model_dump() | cleared | changes, "the options")


def read_config(source: str) -> Config:
    """A TOML file, or a shipped config by name; each game's name is one."""
    path = find_config(source, "train", "config")
    settings = read_toml(path)
    check_version(settings.get("version", CONFIG_VERSION), CONFIG_VERSION, str(path))
    return validate(Config, settings, str(path))
