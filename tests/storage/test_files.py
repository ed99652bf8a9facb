import codecs
import errno
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel, ConfigDict

from kozmaca_env.base.errors import BadFile
from kozmaca_env.storage import files
from tests.playing import TURKISH

TOML = '# Eşli koz maça, İstanbul usulü\nname = "kız"\nhands = 5\n'
JSON = '{\n"name": "kız",\n"hands": 5\n}\n'
SAVED = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "two boms": lambda text: codecs.BOM_UTF8 + text.encode("utf-8-sig"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16 big-endian": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "utf-16 without a mark": lambda text: text.encode("utf-16-le"),
    "utf-32": lambda text: text.encode("utf-32"),
    "ansi": lambda text: text.encode("cp1254"),
    "pasted from a page": lambda text: text.replace(" ", "\xa0").encode(),
    "ctrl-z": lambda text: text.encode() + b"\x1a",
}


@pytest.fixture
def path(tmp_path):
    (tmp_path / "Oyun Kayıtları").mkdir()
    return tmp_path / "Oyun Kayıtları" / "ŞİŞLİ kuralı.txt"


@pytest.mark.parametrize("way", SAVED)
def test_files_read_the_same_however_they_were_saved(path, way):
    for text, read in ((TOML, files.read_toml), (JSON, files.read_json)):
        path.write_bytes(SAVED[way](text))
        assert read(path) == {"name": "kız", "hands": 5}


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "is empty"),
        (b'{"a": [1, ', "ends too soon"),
        (b'{"a": 1,\n"a": 2}', "'a' appears twice"),
        (b'{"a": [1, 2],\n}', "no comma may come before a closing bracket"),
        (b"[1, 2,]", "no comma may come"),
        (b"[NaN]", "NaN is not a finite number"),
        (b"[1e999]", "not a finite number"),
        (b"{\n'a': 1}", "line 2, column 1"),
        ("{“a”: 1}".encode(), "straight quotes"),
        (b"\x89PNG\r\n\x1a\n\0\0", "not a text file"),
        ("{}".encode("utf-16")[:-1], "cut short"),
        pytest.param(b"9" * 5000, "limit", id="digits"),
        pytest.param(b"[" * 100_000, "nested too deeply: the limit is 32", id="nesting"),
        pytest.param(b'"' + b'\\"' * 200_000, "Unterminated string", id="quotes"),
    ],
)
def test_bad_json_names_its_cause(data, message):
    with pytest.raises(BadFile, match=f"^body .*{message}"):
        files.parse_json(data, "body")


def test_the_nesting_limit_is_exact_and_ignores_strings():
    assert files.parse_json(b"[" * 32 + b"]" * 32, "body")
    assert files.parse_json(b'"' + b"[" * 99 + b'"', "body") == "[" * 99
    with pytest.raises(BadFile, match="nested"):
        files.parse_json(b"[" * 33 + b"]" * 33, "body")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a = 1\ntie = play_on\n", "line 2.*'tie = play_on'"),
        ("a = 1\na = 2\n", "line 2"),
        ("\n", "is empty"),
        pytest.param("a = " + "[" * 9999, "nested too deeply", id="arrays"),
        pytest.param("a." * 9999 + "a = 1", "nested too deeply", id="keys"),
        pytest.param("#" * 300_000, "too large: the limit is 262,144 bytes", id="size"),
    ],
)
def test_bad_toml_names_its_cause(path, text, message):
    path.write_text(text)
    with pytest.raises(BadFile, match=f"kuralı.txt .*{message}"):
        files.read_toml(path)


def test_a_missing_file_or_a_folder_is_named(path):
    with pytest.raises(BadFile, match=r"cannot read .*kuralı\.txt: no such file"):
        files.read_json(path)
    with pytest.raises(BadFile, match=r"cannot read .*Kayıtları"):
        files.read_json(path.parent)


def test_the_shipped_rules_open_by_name_from_anywhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("turkish", "turkish.toml", "configs/rules/turkish.toml"):
        assert files.read_rules(name) == TURKISH
    with pytest.raises(BadFile, match="no rules file turk; the shipped ones are: turkish"):
        files.read_rules("turk")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("minbid = 5", "unknown house rule 'minbid' .did you mean 'min_bid'"),
        ("seed = 5", "unknown house rule 'seed'; the house rules are hands, "),
        ("min_bid = 6", "min_bid must be a whole number from 4 to 5, not 6"),
        ('no_trick_penalty = "false"', "must be true or false"),
        ("version = 2", "newer kozmaca"),
    ],
)
def test_a_faulty_rules_file_is_refused_by_name(path, text, message):
    path.write_text(text)
    with pytest.raises(BadFile, match=f"kuralı.txt.*{message}"):
        files.read_rules(path)


class Network(BaseModel):
    model_config = ConfigDict(extra="forbid")
    width: int


class Config(BaseModel):
    network: Network


def test_validate_names_each_bad_key():
    with pytest.raises(BadFile) as caught:
        files.validate(Config, {"network": {"widht": 3}}, "a.toml")
    assert str(caught.value) == (
        "a.toml: network.width is missing; unknown key 'network.widht' (did you mean 'width'?)"
    )


def test_a_failed_write_leaves_the_old_file_and_no_litter(path, monkeypatch):
    def full_disk(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    files.write_atomic(path, "eski")
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(BadFile, match="no space left"):
        files.write_atomic(path, "yeni")
    assert list(path.parent.iterdir()) == [path]
    assert path.read_text() == "eski"


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX links and modes")
def test_writing_keeps_a_link_and_the_file_mode(path):
    path.write_text("old")
    path.chmod(0o600)
    link = path.with_name("link")
    link.symlink_to(path)
    files.write_atomic(link, b"new")
    assert (link.is_symlink(), path.read_text(), path.stat().st_mode & 0o777) == (
        True,
        "new",
        0o600,
    )


SCRAPS = [*"[]{}=,.:#\"'\\\n \0", "min_bid", "tie", "version", "5", "true", "nan", '"share"', "ş"]


@given(st.binary() | st.lists(st.sampled_from(SCRAPS)).map(lambda parts: "".join(parts).encode()))
def test_any_bytes_are_read_or_refused(tmp_path, data):
    (tmp_path / "fuzz").write_bytes(data)
    for read in (files.read_json, files.read_toml, files.read_rules):
        try:
            read(tmp_path / "fuzz")
        except BadFile as error:
            assert "fuzz" in str(error)
