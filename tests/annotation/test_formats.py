import csv
import json
import tempfile
from itertools import accumulate
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from phonoscope.annotation import SUFFIXES, Segment, read_labels, to_chunks, write_labels
from phonoscope.errors import PhonoscopeError
from phonoscope.phonology import normalize
from phonoscope.phonology.table import table

RESULT = {
    "text": "ʃ aː",
    "chunks": to_chunks([Segment("ʃ", 0.1, 0.25, 0.9), Segment("aː", 0.25, 0.5, 0.4)]),
    "words": to_chunks([Segment("ʃaː", 0.1, 0.5)]),
}
PHONES = [Segment("ʃ", 0.1, 0.25), Segment("aː", 0.25, 0.5)]

# Letters and runs that are also TIMIT symbols must come back as IPA.
LABELS = st.sampled_from([*map(normalize, table())]) | st.sampled_from(
    ["aɪ", "w͡a", "y", "r", "q", "ey", "aw"]
)
STEPS = st.tuples(LABELS, st.sampled_from([0, 0, 1, 400_000]), st.integers(1, 500))


def written(folder, format, result=RESULT, **options):
    path = Path(folder) / f"take{SUFFIXES[format]}"
    write_labels(path, result, format=format, **{"duration": 1.0} | options)
    return path


def timed(path):
    return [Segment(s.text, s.start, s.end) for s in read_labels(path).phones]


@pytest.mark.parametrize("format", SUFFIXES)
@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(STEPS, max_size=8), st.integers(0, 100))
def test_what_is_written_is_read_back(format, steps, tail):
    edges = list(accumulate(step for _, *pair in steps for step in pair))
    spans = zip(steps, edges[::2], edges[1::2], strict=True)
    phones = [Segment(text, start / 1000, end / 1000) for (text, *_), start, end in spans]
    duration = (max(edges, default=0) + tail) / 1000
    with tempfile.TemporaryDirectory() as folder:
        path = written(folder, format, {"chunks": to_chunks(phones)}, duration=duration)
        assert timed(path) == phones


@pytest.mark.parametrize("format", SUFFIXES)
@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.floats(0, 1), st.integers(0, 12), st.text('"\n,;<>0.-e9 a[{:\0', max_size=4))
def test_a_damaged_file_is_read_or_explained(format, where, removed, inserted):
    with tempfile.TemporaryDirectory() as folder:
        path = written(folder, format)
        text = path.read_text(encoding="utf-8")
        cut = int(where * len(text))
        path.write_text(text[:cut] + inserted + text[cut + removed :], encoding="utf-8")
        try:
            assert all(0 <= phone.start < phone.end for phone in timed(path))
        except PhonoscopeError as error:
            assert path.name in str(error)


@pytest.mark.parametrize("format", SUFFIXES)
def test_labels_are_never_replaced_unasked(tmp_path, format):
    path = written(tmp_path, format)
    with pytest.raises(PhonoscopeError, match="already exists"):
        written(tmp_path, format, {"chunks": []})
    assert timed(path) == PHONES
    assert timed(written(tmp_path, format, {"chunks": []}, overwrite=True)) == []


def test_bad_options_are_explained(tmp_path):
    with pytest.raises(PhonoscopeError, match="textgrid, eaf, phn, csv, json"):
        write_labels(tmp_path / "a", RESULT, format="srt", duration=1)
    with pytest.raises(PhonoscopeError, match="Only a TextGrid"):
        written(tmp_path, "csv", add_to="mine.TextGrid")


def test_json_holds_exactly_the_result(tmp_path):
    path = written(tmp_path, "json", RESULT | {"activations": {"values": np.ones((1, 2))}})
    expected = json.loads(json.dumps(RESULT)) | {"activations": {"values": [[1, 1]]}}
    assert json.loads(path.read_bytes()) == expected


def test_csv_opens_in_a_spreadsheet_and_runs_no_formula(tmp_path):
    chunks = to_chunks([Segment("@", 0, 0.1, 0.5), Segment("=\\", 0.1, 0.2, 1.0)])
    words = to_chunks([Segment("=1+1", 0, 0.2)])
    path = written(tmp_path, "csv", {"chunks": chunks, "words": words})
    assert path.read_bytes().startswith(b"\xef\xbb\xbf")
    assert list(csv.reader(path.read_text(encoding="utf-8-sig").splitlines())) == [
        ["start", "end", "phone", "score", "word"],
        ["0.0", "0.1", "'@", "0.5", "'=1+1"],
        ["0.1", "0.2", "'=\\", "1.0", "'=1+1"],
    ]
    assert [phone.text for phone in read_labels(path, notation="xsampa").phones] == ["ə", "ǂ"]


@pytest.mark.parametrize(
    "text",
    [
        "Take 1;;\n\nStart;End;Phone\n0,1;0,25;ʃ\n;;\n0,25;0,5;a:\n",
        'phone\tend\tstart\n"aː"\t0.5\t0.25\nʃ\t0.25\t0.1\nsil\t0.1\t0',
        '"start", "end", "phone"\n"0,1", "0,25", "ʃ"\n0.25, 0.5, aː',
    ],
)
def test_csv_as_spreadsheets_save_it(tmp_path, text):
    (tmp_path / "a.CSV").write_text(text, encoding="utf-8")
    assert timed(tmp_path / "a.CSV") == PHONES


def test_elan_links_the_recording_and_keeps_text_as_text(tmp_path):
    result = RESULT | {"words": to_chunks([Segment("<a> & b", 0.1, 0.5)])}
    path = written(tmp_path / "labels", "eaf", result, audio=tmp_path / "my take.wav")
    document = ElementTree.parse(path).getroot()
    assert [part.tag for part in document] == [
        *(
            "HEADER",
            "TIME_ORDER",
            "TIER",
            "TIER",
            "LINGUISTIC_TYPE",
            "LINGUISTIC_TYPE",
            "CONSTRAINT",
        )
    ]
    media = document.find("HEADER/MEDIA_DESCRIPTOR")
    assert media.get("MEDIA_URL") == f"file://{tmp_path}/my%20take.wav"
    assert media.get("RELATIVE_MEDIA_URL") == "../my%20take.wav"
    assert read_labels(path).words == [Segment("<a> & b", 0.1, 0.5)]


def test_phn_covers_the_recording_in_samples(tmp_path):
    lines = written(tmp_path, "phn").read_text(encoding="utf-8").splitlines()
    assert lines == ["0 1600 sil", "1600 4000 ʃ", "4000 8000 aː", "8000 16000 sil"]


def test_timits_closures_join_only_their_own_release(tmp_path):
    symbols = ["h#", "dcl", "jh", "kcl", "t", "q", "pau", "pcl", "p", "h#"]
    lines = [f"{16000 * n} {16000 * (n + 1)} {symbol}\n" for n, symbol in enumerate(symbols)]
    (tmp_path / "a.phn").write_text("".join(lines), encoding="ascii")
    labels = read_labels(tmp_path / "a.phn")
    expected = [("d͡ʒ", 1, 3), ("k", 3, 4), ("t", 4, 5), ("ʔ", 5, 6), ("p", 7, 9)]
    assert labels.phones == [Segment(*fields) for fields in expected]
    assert labels.closures == [(1, 2), (3, 4), (7, 8)]
