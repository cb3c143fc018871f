import gzip
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from phonoscope.errors import PhonoscopeError
from phonoscope.phonology import language_inventory, normalize

# Invented inventories, under the headings of the real table.
INVENTORIES = [
    ("p1", "czec1258", "ces", "Czech", "p t k ɸ x"),
    ("p2", "czec1258", "ces", "CZECH", "p t t̠ʃ r|ɾ aː ˥"),
    ("p3", "czec1258", "ces", "Czech", "p t̠ʃ r|ɾ aː u"),
    ("p7", "czec1258", "ces", "Czech", "p t̪ aː"),
    ("p4", "nort0001", "NA", "Northern Tonga", "R m ∅"),
    ("p5", "tong0001", "ton", "Tonga", "m"),
    ("p6", "tong0002", "toi", "Tonga", "n"),
]
TABLE = '"InventoryID","Glottocode","ISO6393","LanguageName","Phoneme","SegmentClass","Source"\n'
TABLE += "".join(
    f'{key},{glottocode},{iso},"{name}","{phone}",{"tone" if phone == "˥" else "consonant"},ph\n'
    for key, glottocode, iso, name, phones in INVENTORIES
    for phone in phones.split()
)
CZECH = ["p", "t", "t͡ʃ", "r", "ɾ", "aː"]


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        status, body, missing = self.server.reply
        self.send_response(status)
        self.send_header("Content-Length", str(len(body) + missing))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch, tmp_path):
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.reply = 0, (200, TABLE.encode(), 0)
        monkeypatch.setenv("PHONOSCOPE_PHOIBLE_URL", f"http://127.0.0.1:{server.server_port}/p.csv")
        monkeypatch.setenv("PHONOSCOPE_CACHE", str(tmp_path))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_codes_and_names_find_what_descriptions_agree_on_in_one_download(server, caplog):
    for name in ("ces", "czec1258", " czech ", "CES", "cs"):
        assert language_inventory(name) == CZECH
    assert language_inventory("p1") == ["p", "t", "k", "ɸ", "x"]
    assert server.requests == 1
    assert "Moran" in caplog.text and "p3 (ph)" in caplog.text


def test_cover_symbols_are_read_and_other_symbols_are_named(server, caplog):
    assert language_inventory("nort0001") == ["r", "m"]
    assert "∅" in caplog.text


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("Czeck", r"Did you mean Czech \(ces\)"),
        ("Tonga", r"several languages.*\(ton\).*\(toi\)"),
        ("NA", "no language"),
        ("", "no language"),
    ],
)
def test_a_wrong_name_gets_suggestions(server, name, message):
    with pytest.raises(PhonoscopeError, match=message):
        language_inventory(name)


@pytest.mark.parametrize(
    "reply", [(503, b"", 0), (200, b"<html>\nLog in\n</html>", 0), (200, TABLE.encode()[:300], 50)]
)
def test_a_failed_download_is_explained_and_not_kept(server, reply):
    good, server.reply = server.reply, reply
    with pytest.raises(PhonoscopeError, match=r"Cannot download PHOIBLE.*inventory of your own"):
        language_inventory("ces")
    server.reply = good
    assert language_inventory("ces") == CZECH


def test_a_damaged_cache_is_rebuilt(server, tmp_path):
    language_inventory("ces")
    next(tmp_path.rglob("*.json")).write_bytes(b"[{")
    assert language_inventory("Czech") == CZECH


@pytest.fixture(scope="module")
def real_table(shared_data, tmp_path_factory):
    path = tmp_path_factory.mktemp("phoible") / "phoible.csv"
    path.write_bytes(gzip.decompress((shared_data / "phoible" / "phoible.csv.gz").read_bytes()))
    return path


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("en", "æ ʌ θ ð ŋ ɪ ʊ ɹ t͡ʃ"),
        ("zho", "ʂ ɕ pʰ tʰ kʰ y ŋ"),
        ("hi", "ʈ ɖ pʰ kʰ ə"),
        ("es", "b d ɡ β ð ɣ ɲ r ɾ x"),
        ("fr", "y ø œ ʁ ʒ"),
        ("ara", "q ħ ʔ aː"),
        ("bn", "ʈ ɖ ɔ kʰ"),
        ("pt", "ʎ ɲ ɐ ʒ ɾ"),
        ("ru", "ɨ x tʲ lʲ"),
        ("ur", "ʈ ɖ pʰ"),
        ("id", "ə ŋ ɲ"),
        ("de", "ʏ œ ʊ x ç t͡s"),
        ("ja", "ɯ ɾ ɸ t͡s"),
        ("mr", "ɳ ʈ ʈʰ"),
        ("te", "ɖ ɳ aː"),
        ("tr", "y ɯ ʒ"),
        ("ta", "ɳ ʈ aː"),
        ("vi", "ŋ ɲ tʰ"),
        ("ko", "pʰ kʰ ŋ"),
        ("swa", "ɲ ŋ θ ð"),
    ],
)
def test_the_largest_languages_have_their_textbook_phones(real_table, monkeypatch, code, expected):
    monkeypatch.setenv("PHONOSCOPE_PHOIBLE_URL", real_table.as_uri())
    monkeypatch.setenv("PHONOSCOPE_CACHE", str(real_table.parent))
    phones = language_inventory(code)
    assert {*map(normalize, expected.split())} - set(phones) == set()
    assert len(phones) < 120
