import pytest

from phonoscope import load_librispeech, load_vctk
from phonoscope.corpora.recordings import load_transcribed, read_transcribed
from phonoscope.corpora.splits import without_held_out
from phonoscope.errors import PhonoscopeError


def write(folder, files, encoding="utf-8"):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode(encoding))
    return folder


@pytest.fixture
def vctk_092(tmp_path):
    names = ["p225/p225_001_mic1", "p225/p225_001_mic2", "p280/p280_001_mic1", "p315/p315_001_mic1"]
    texts = {"txt/p225/p225_001.txt": "Please call Stella.\n", "txt/p280/p280_001.txt": "Ask her."}
    return write(tmp_path, {f"wav48_silence_trimmed/{name}.flac": "" for name in names} | texts)


@pytest.mark.parametrize(
    ("microphone", "files"),
    [
        ("mic1", ["p225_001_mic1", "p280_001_mic1"]),
        ("mic2", ["p225_001_mic2", "p280_001_mic1"]),
        ("both", ["p225_001_mic1", "p225_001_mic2", "p280_001_mic1"]),
    ],
)
def test_vctk_092_microphones_and_missing_texts(vctk_092, microphone, files, caplog):
    rows = load_vctk(vctk_092, microphone=microphone)
    assert [row["audio"]["path"][-18:-5] for row in rows] == files
    assert len(set(rows["id"])) == len(files)
    assert (rows[0]["speaker"], rows[0]["text"]) == ("p225", "Please call Stella.")
    assert "p315_001_mic1.flac has no transcript" in caplog.text


def test_librispeech_names_what_is_missing_on_either_side(tmp_path, caplog):
    files = {"7/1/7-1-0.flac": "", "7/1/7-1-1.flac": "", "7/1/._7-1.trans.txt": "junk"}
    write(tmp_path, files | {"7/1/7-1.trans.txt": "7-1-0\tA  CAT\r\n\r\n7-1-2 A DOG"})
    (row,) = load_librispeech(tmp_path)
    assert (row["id"], row["speaker"], row["text"]) == ("7-1-0", "7", "A CAT")
    assert "7-1-1.flac has no transcript" in caplog.text
    assert "7-1-2, which has no recording" in caplog.text


@pytest.mark.parametrize(
    ("kind", "rows", "speakers"), [("vctk", 903, 38), ("librispeech", 4631, 68)]
)
def test_real_corpora_are_recognised(shared_data, kind, rows, speakers):
    dataset = load_transcribed(shared_data / kind)
    assert dataset.column_names == ["id", "audio", "speaker", "language", "text"]
    assert (len(dataset), len(set(dataset["speaker"]))) == (rows, speakers)


def test_a_text_beside_each_recording_and_a_folder_for_each_speaker(tmp_path):
    files = {
        "ann/One.WAV": "",
        "ann/one.TXT": "Héllo\r\nthere",
        "bo/1.2.mp3": "",
        "bo/1.2.txt": "Hi",
    }
    found = read_transcribed(write(tmp_path, files, "utf-16"))
    assert [(u.speaker, u.text) for u in found] == [("ann", "Héllo there"), ("bo", "Hi")]


@pytest.mark.parametrize(
    "table",
    [
        'a|Well, "2" é.|Well, "two" é.\nb|Yes; no.|Yes; no.\n',
        '\ufeffA.WAV | Well, "two" é.\r\n\r\nwavs\\b.wav|Yes; no.||',
        'My recordings\na\t"Well, ""two"" é."\n\t\nb\tYes; no.',
        'file_name,transcription\nwavs/a.wav,"Well, ""two"" é."\nwavs/b.wav,Yes; no.',
        'sep=;\nText;File\n"Well, ""two"" é.";a\n"Yes; no.";b\n;',
        'a,"Well, 2 é.","Well, ""two"" é."\nb,Yes; no.,Yes; no.',
        '"a"|"Well, ""two"" é."\n"b"|"Yes; no."',
    ],
)
def test_metadata_as_people_save_it(tmp_path, table):
    write(tmp_path, {"wavs/a.wav": "", "wavs/b.wav": "", "Metadata.csv": table})
    found = read_transcribed(tmp_path)
    assert [each.text for each in found] == ['Well, "two" é.', "Yes; no."]
    assert {each.speaker for each in found} == {tmp_path.name}


def test_an_unpaired_quotation_mark_does_not_swallow_the_next_row(tmp_path):
    write(tmp_path, {"a.wav": "", "b.wav": "", "metadata.csv": 'a|"Go on,\nb|he said."'})
    assert [each.text for each in read_transcribed(tmp_path)] == ['"Go on,', 'he said."']


def test_a_header_can_name_the_speakers(tmp_path):
    write(tmp_path, {"a.wav": "", "metadata.csv": "file|speaker|text\na|ann|Hello."})
    assert [(u.speaker, u.text) for u in read_transcribed(tmp_path)] == [("ann", "Hello.")]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({}, "a.wav has no transcript"),
        ({"a.txt": " \n"}, "a.txt is empty"),
        ({"metadata.csv": "a,Well, no"}, "line 1 has more than 2 columns"),
        ({"metadata.csv": "a|Good morning|ann"}, "Name the columns in a header"),
        ({"metadata.csv": "a|One\na|Two"}, "line 2 gives a.wav a second"),
        ({"metadata.csv": "z|One"}, "no row with the name of a recording"),
        ({"metadata.csv": "file,speaker\na,ann"}, "a.wav has no transcript"),
        ({"metadata.csv": "file,age\na,30"}, "no column is called text"),
        ({"b.wav": "", "metadata.csv": 'a,"One\nb,Two'}, "line 1: it opens a quotation mark"),
    ],
)
def test_what_cannot_be_read_is_named(tmp_path, files, message):
    with pytest.raises(PhonoscopeError, match=message):
        read_transcribed(write(tmp_path, files | {"a.wav": ""}))


def test_a_table_of_speakers_gives_no_texts(tmp_path):
    rows = [f"{number},{'ann' if number % 2 else 'ben'}" for number in range(8)]
    for number in range(8):
        write(tmp_path, {f"{number}.wav": "", f"{number}.txt": f"Take {number}."})
    write(tmp_path, {"metadata.csv": "\n".join(["file,speaker", *rows])})
    assert [(u.speaker, u.text) for u in read_transcribed(tmp_path)][1] == ("ann", "Take 1.")
    write(tmp_path, {"metadata.csv": "\n".join(rows)})
    with pytest.raises(PhonoscopeError, match="looks like speakers"):
        read_transcribed(tmp_path)


def test_train_and_test_folders_are_splits_and_not_speakers(tmp_path):
    for name in ("train/a", "test/b", "Validation/c"):
        write(tmp_path, {f"{name}.wav": "", f"{name}.txt": "Hello."})
    utterances = read_transcribed(tmp_path)
    assert {each.speaker for each in utterances} == {tmp_path.name}
    assert [each.id for each in without_held_out(utterances, lambda u: u.id)] == ["train/a"]
    assert without_held_out(utterances[:2], lambda u: u.id) == utterances[:2]


@pytest.mark.parametrize(
    ("name", "table"),
    [
        ("metadata.csv", "a|ann|Good morning.\nb.wav|ben|Yes, é."),
        (
            "metadata.jsonl",
            '{"file_name": "wavs/a.wav", "speaker": "ann", '
            '"text": "Good morning.", "words": []}\r\n'
            '\n{"audio_filepath": "b.wav", "speaker_id": "ben", "transcription": "Yes, \\u00e9."}',
        ),
    ],
)
def test_pipers_table_and_json_lines_name_speakers(tmp_path, name, table):
    found = read_transcribed(write(tmp_path, {"wavs/a.wav": "", "wavs/b.wav": "", name: table}))
    assert [(u.speaker, u.text) for u in found] == [("ann", "Good morning."), ("ben", "Yes, é.")]
    write(tmp_path, {"metadata.jsonl": "\n[1]"})
    with pytest.raises(PhonoscopeError, match="line 2 is no JSON object"):
        read_transcribed(tmp_path)


def test_common_voice_gives_validated_clips_with_speaker_and_language(tmp_path, caplog):
    header = "client_id\tpath\tsentence\tup_votes\n"
    rows = f'{"f" * 128}\ta.mp3\t"Ja, sa hon.\t2\nx\tgone.mp3\tNej.\t2\n'
    files = {"validated.tsv": header + rows, "invalidated.tsv": header + "x\tb.mp3\tFel.\t0"}
    write(tmp_path / "sv", files | {"clips/a.wav": "", "clips/b.mp3": ""})
    (found,) = read_transcribed(tmp_path)
    assert (found.speaker, found.language, found.text) == ("f" * 12, "sv", '"Ja, sa hon.')
    assert "line 3: there is no clip 'gone.mp3'" in caplog.text
