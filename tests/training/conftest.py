from importlib.util import find_spec

collect_ignore_glob = [] if find_spec("torch") and find_spec("tensorboard") else ["test_*.py"]
