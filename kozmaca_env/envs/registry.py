"""The environments' ids in Gymnasium's and PettingZoo's registries."""

import gymnasium
import pettingzoo

# The version goes up when a seed, an observation or a reward comes to mean something else.
ENV_IDS = {
    "kozmaca": "kozmaca/KozMaca-v0",
    "kozmaca_solo": "kozmaca/KozMacaSolo-v0",
    "batak": "kozmaca/Batak-v0",
}


def register_environments() -> None:
    for game, env_id in ENV_IDS.items():
        if env_id in gymnasium.registry:  # the package was reloaded
            continue
        # The environment checks the order of calls itself. Without Gymnasium's two default
        # wrappers, `make` returns an object that has `action_masks`.
        gymnasium.register(
            env_id,
            entry_point="kozmaca_env.envs.single_seat:SingleSeatEnv",
            vector_entry_point="kozmaca_env.envs.batched:BatchedSeatEnv",
            order_enforce=False,
            disable_env_checker=True,
            kwargs={"game": game},
        )
        if hasattr(pettingzoo, "register"):  # from PettingZoo 1.27
            settings = {"game": game}
            pettingzoo.register("aec", env_id, "kozmaca_env:env", kwargs=settings)
            pettingzoo.register("parallel", env_id, "kozmaca_env:parallel_env", kwargs=settings)
