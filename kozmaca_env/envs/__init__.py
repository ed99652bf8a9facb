"""The PettingZoo and Gymnasium environments: adapters over the engine, with no rules in them."""
