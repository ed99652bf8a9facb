from kozmaca_env.cli.outputs import fresh_path


def test_commands_that_end_together_get_a_file_each(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = [fresh_path("benchmark-batak-level:35", ".json").name for _ in range(2)]
    assert names == ["benchmark-batak-level-35.json", "benchmark-batak-level-35-2.json"]
