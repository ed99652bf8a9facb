"""A user's own players. The first release's pickles hold these module paths."""

from kozmaca_env import Bot


def highest_legal(observations, masks):
    return masks.shape[1] - 1 - masks[:, ::-1].argmax(axis=1)


class Middling:
    def act(self, view):
        legal = view.legal_actions()
        return legal[len(legal) // 2]


class Lowest(Bot):
    def act(self, view):
        return view.legal_actions()[0]
