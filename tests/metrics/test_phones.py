import json
import os
import random
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from phonoscope.errors import PhonoscopeError
from phonoscope.metrics import confusions, edit_path, edits, phone_scores


def chunks(text):
    return [{"text": phone} for phone in text.split()]


@pytest.mark.parametrize(
    ("predicted", "reference", "pfer", "per"),
    [
        ("z a", "s a", 1 / 48, 0.5),
        ("", "a", 22 / 24, 1),
        ("a ɪ sil", "aɪ", 0, 0),
        ("g tʃ", "ɡ t͡ʃ", 0, 0),
        ("a", "aɪ", 22 / 48, 0.5),
        ("d̠", "d̠ˤ", 0, 0),  # beyond PanPhon's table, as in the published metric
    ],
)
def test_worked_examples(predicted, reference, pfer, per):
    scores = phone_scores([chunks(predicted)], [chunks(reference)])
    assert scores == pytest.approx({"pfer": pfer, "per": per})


def test_pfer_is_panphons_feature_edit_distance():
    panphon = pytest.importorskip("panphon")
    rng = random.Random(0)
    rows = (Path(panphon.__file__).parent / "data" / "ipa_all.csv").read_text("utf-8")
    phones = [row.split(",")[0] for row in rows.splitlines()[1:]]
    # A glottal stop's mark may join either side, and tones are no segments to us.
    phones = [phone for phone in phones if not re.search("[ˀ˥˦˧˨˩]|ː.", phone)]
    pairs = [[rng.choices(phones, k=rng.randint(1, 8)) for _ in "ab"] for _ in range(60)]
    code = """if True:
        import json, sys, panphon.distance
        distance = panphon.distance.Distance().feature_edit_distance
        print([distance("".join(a), "".join(b)) for a, b in json.load(sys.stdin)])
    """
    output = subprocess.check_output(
        [sys.executable, "-c", code],
        input=json.dumps(pairs).encode(),
        env=os.environ | {"PYTHONUTF8": "1"},  # PanPhon reads its tables in the locale's encoding
    )
    for (found, wanted), cost in zip(pairs, json.loads(output), strict=True):
        scores = phone_scores([chunks(" ".join(found))], [chunks(" ".join(wanted))])
        assert scores["pfer"] == pytest.approx(cost / len(wanted))


def test_confusions_pair_similar_phones():
    found, wanted = [chunks("z a"), chunks("z i n")], [chunks("s t a"), chunks("s i")]
    assert confusions(found, wanted) == [("s", "z", 2), ("t", "", 1), ("", "n", 1)]


def test_a_path_keeps_runs_whole():
    assert edit_path(["h", "aɪ", "s"], ["aɪ", "z"]) == [(0, None), (1, 0), (2, 1)]
    assert edit_path([], []) == []


@pytest.mark.parametrize("seed", range(10))
def test_a_halved_search_finds_a_cheapest_path(monkeypatch, seed):
    monkeypatch.setattr(edits, "_MOST_CELLS", 6)
    rng = np.random.default_rng(seed)
    first, second = (rng.integers(0, 5, rng.integers(40)) for _ in range(2))
    swap, gap = rng.integers(0, 9, (5, 5)), rng.integers(1, 6, 5)
    path = edits.cheapest_path(first, second, swap, gap)
    assert [i for i, _ in path if i is not None] == list(range(len(first)))
    assert [j for _, j in path if j is not None] == list(range(len(second)))
    cost = sum(
        gap[second[j]] if i is None else gap[first[i]] if j is None else swap[first[i], second[j]]
        for i, j in path
    )
    assert cost == edits.prefix_costs(first, second, swap, gap)[-1]


@pytest.mark.parametrize(("reference", "message"), [("sil", "no phones"), ("a Q", "'Q'")])
def test_bad_references_are_explained(reference, message):
    with pytest.raises(PhonoscopeError, match=message):
        phone_scores([chunks("a")], [chunks(reference)])
