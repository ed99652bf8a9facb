"""How environments are pickled and copied: a version, then plain fields by name."""

from typing import Any, ClassVar

from kozmaca_env.games.rules import check_pickle_version

_VERSION = 1


class Pickled:
    """An environment's private attributes are stored as `_fields` gives them.

    The rest go along as they are: the library's own, and those of a user's subclass.
    """

    _PRIVATE: ClassVar[tuple[str, ...]]  # the attributes that `_restore` sets

    def _fields(self) -> dict[str, Any]:
        raise NotImplementedError

    def _restore(self, fields: dict[str, Any]) -> None:
        raise NotImplementedError

    def _released_fields(self, attributes: dict[str, Any]) -> dict[str, Any]:
        """The fields of a first-release pickle, which is the bare attributes. Takes them out."""
        raise NotImplementedError

    def __getstate__(self) -> dict[str, Any]:
        rest = {name: value for name, value in vars(self).items() if name not in self._PRIVATE}
        return {"version": _VERSION, **self._fields(), "attributes": rest}

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "version" in state and "attributes" in state:
            check_pickle_version(state, _VERSION)
            fields, attributes = state, state["attributes"]
        else:
            attributes = dict(state)
            fields = self._released_fields(attributes)
        vars(self).update(attributes)
        self._restore(fields)


class Company:
    """What the first release's pickles hold for an environment's bots."""

    _opponent: Any
    _partner: Any

    def players(self) -> tuple[Any, Any]:
        return self._opponent, None if self._partner is self._opponent else self._partner
