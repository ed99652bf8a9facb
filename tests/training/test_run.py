import errno
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from filelock import FileLock
from PIL import Image
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from kozmaca_env import KozmacaError, load_bot
from kozmaca_env.arena.duplicate import margin
from kozmaca_env.bots.file import read_bot
from kozmaca_env.bots.loading import LEVELS
from kozmaca_training.checkpoint import CHECKPOINT, read_checkpoint
from tests.playing import GAMES, TURKISH
from tests.training import tiny

SAMPLES = Path(__file__).parents[1] / "samples"
LONGER = 5  # updates


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    """A run that nothing interrupted."""
    folder = tmp_path_factory.mktemp("whole")
    tiny.train(tiny.config(folder), "--updates", LONGER, "--out", folder / "run")
    return folder / "run"


@pytest.mark.parametrize("game", GAMES)
def test_a_run_leaves_bots_logs_and_a_curve(tmp_path, game):
    run = tmp_path / "Koz Maça denemesi"
    rules = ["--rules", "turkish"] if game == "batak" else []
    printed = tiny.train(tiny.config(tmp_path, game), "--out", run, *rules)
    for level in LEVELS:
        path = run / "bots" / f"{level}.safetensors"
        about = read_bot(path).about
        assert load_bot(path, game).version
        assert about.rules.keys() >= (TURKISH.keys() - {"trump_lead"} if rules else set())
        assert f"{about.strength['heuristic']['mean']:+.3f}" in printed
    logs = EventAccumulator(str(run / "tensorboard")).Reload()
    assert [event.step for event in logs.Scalars("train/entropy")] == [8, 16, 24]
    assert Image.open(run / "curve.png").width > 500
    assert len((run / "curve.csv").read_text().splitlines()) == 5


def test_a_short_run_learns(tmp_path):
    (tmp_path / "short.toml").write_text(
        tiny.CONFIG.format(game="kozmaca")
        .replace("width = 8, context = 8", "width = 32, context = 32")
        .replace("checkpoint_seconds = 0", "")
        .replace("hands = 8, minibatch = 128", "hands = 128, minibatch = 256")
    )
    tiny.train(tmp_path / "short.toml", "--updates", 25, "--out", tmp_path / "run")
    bot = tmp_path / "run/bots/hard.safetensors"
    assert margin(bot, "random", "kozmaca", deals=500, seed=0).mean > 0.5


def test_another_seed_gives_other_weights(tmp_path, whole):
    tiny.train(tiny.config(tmp_path), "--updates", LONGER, "--seed", 1, "--out", tmp_path / "run")
    assert tiny.state(tmp_path / "run") != tiny.state(whole)


@pytest.mark.skipif(os.name == "nt", reason="sends POSIX signals")
@pytest.mark.parametrize(("name", "code", "saved"), [("SIGINT", 130, 3), ("SIGKILL", -9, 2)])
def test_a_stopped_run_resumes_to_the_same_weights(tmp_path, whole, name, code, saved):
    run = tmp_path / "run"
    words = [tiny.config(tmp_path), "--updates", str(LONGER), "--threads", "1", "--out", run]
    stopped = subprocess.run(
        [sys.executable, tiny.PROBE, *words],
        env=os.environ | {"NOTES": str(tmp_path), "SIGNAL": name},
        capture_output=True,
        text=True,
    )
    assert (stopped.returncode, "Traceback" in stopped.stderr) == (code, False)
    assert tiny.spent(run).updates == saved
    tiny.train("--resume", "--out", run)
    assert tiny.state(run) == tiny.state(whole)
    for level in LEVELS:
        assert len({read_bot(r / f"bots/{level}.safetensors").digest for r in (run, whole)}) == 1


def test_a_full_disk_keeps_the_last_whole_checkpoint(tmp_path, whole, monkeypatch):
    run, writes = tmp_path / "run", iter(range(4))

    def fsync(file):
        if next(writes, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(KozmacaError, match="no space left"):
        patch.setattr(os, "fsync", fsync)
        tiny.train(tiny.config(tmp_path), "--updates", LONGER, "--out", run)
    assert tiny.spent(run).updates == 3
    tiny.train(run, "--resume")
    assert tiny.state(run) == tiny.state(whole)
    tiny.train(run, "--resume", "--out", run, "--updates", LONGER + 1)  # as torchrun restarts it
    assert tiny.spent(run).updates == LONGER + 1


def test_a_run_never_overwrites_another(tmp_path, whole):
    before, config = tiny.state(whole), tiny.config(tmp_path)
    for arguments, cause in [
        ([config, "--out", whole], "holds a run already"),
        ([config, "--out", tmp_path], "is not empty"),
        ([config, "--out", config], "is a file"),
        ([config, "--out", whole, "--resume", "--seed", 5], "started with seed = 0, not 5"),
        (["batak", "--out", whole, "--resume"], "started with game = 'kozmaca'"),
    ]:
        with pytest.raises(KozmacaError, match=cause):
            tiny.train(*arguments)
    with FileLock(whole / ".lock"), pytest.raises(KozmacaError, match="another process"):
        tiny.train("--resume", "--out", whole)
    assert tiny.state(whole) == before


def test_runs_get_their_own_folders_and_resume_finds_the_latest(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for _ in range(2):
        tiny.train(tiny.config(tmp_path), "--updates", 1)
    tiny.train("kozmaca", "--resume", "--updates", 2)
    assert [tiny.spent(run).updates for run in sorted(Path("runs").iterdir())] == [1, 2]


def test_the_version_1_checkpoint_resumes(tmp_path):
    shutil.copy(SAMPLES / "checkpoint-v1.safetensors", tmp_path / CHECKPOINT)
    tiny.train("--resume", "--out", tmp_path, "--updates", 4)
    assert [point.updates for point in read_checkpoint(tmp_path).progress.curve] == [0, 1, 2, 3, 4]


def test_a_run_starts_from_an_exported_bot_and_trains_against_a_frozen_one(tmp_path, whole):
    start = whole / "bots/hard.safetensors"
    words = ["--init", start, "--against", "heuristic", "--updates", 1, "--out", tmp_path / "run"]
    tiny.train(tiny.config(tmp_path, "batak"), *words)
    before, after = read_bot(start), read_bot(tmp_path / "run/bots/hard.safetensors")
    first, last = before.weights["policy"], after.weights["policy"]
    moved = [abs(last[name] - first[name]).max() for name in first]
    assert 0 < np.max(moved) < 0.01
    assert after.about.training["config"]["init"] == "hard.safetensors"
