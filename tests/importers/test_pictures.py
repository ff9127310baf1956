"""The `image` column: the forms of a picture, the ones that cannot be shown, and how they are stored."""

import base64
import hashlib
import io
import json
import shutil

import pandas as pd
import polars as pl
import pytest
from PIL import Image

import sitegen as api
from sitegen.api.previewing import Preview
from sitegen.config import Config
from sitegen.importers import all_or_nothing
from sitegen.results.metadata import FileFacts
from sitegen.results.public_text import PublicText
from sitegen.results.write import write_results
from sitegen.support.progress import silent
from tests.importers.reading import read, stored, write
from tests.support.cli import real_data, sitegen


def picture(colour, kind="PNG", size=(40, 30), mode="RGB"):
    Image.new(mode, size, colour).save(data := io.BytesIO(), kind)
    return data.getvalue()


RED, BLUE = picture("red"), picture("blue", "JPEG")
ENCODED = base64.b64encode(RED).decode()
ADDRESS = f"data:image/png;base64,{ENCODED}"


def row(item="1", model="a", **cells):
    return {"model": model, "item_id": item, "passed": False, "prompt": "Which colour?"} | cells


def shown(found):
    """For each row, its pictures' bytes."""
    text = PublicText(found.results)
    return [[text.picture(name) for name in names or ()] for names in found.column("image")]


@pytest.fixture
def folder(tmp_path):
    write(tmp_path / "run" / "red.png", RED)
    write(tmp_path / "run" / "more" / "blue.jpg", BLUE)
    return tmp_path / "run"


@pytest.mark.parametrize(
    ("cells", "wanted"),
    [
        ({"image": "red.png"}, [RED]),
        ({"image": "more\\blue.jpg"}, [BLUE]),
        ({"image": ADDRESS}, [RED]),
        ({"Image": ENCODED}, [RED]),
        ({"images": ["more/blue.jpg", ADDRESS]}, [BLUE, RED]),
        ({"image": "['red.png', 'more/blue.jpg']"}, [RED, BLUE]),
        ({"image": {"bytes": None, "path": "red.png"}}, [RED]),
        ({"image_2": "red.png", "image_1": "more/blue.jpg", "image_3": None}, [BLUE, RED]),
        ({"image": "gone.png", "image_url": ADDRESS}, [RED]),
        ({"image": "gone.png", "decoded_image": ADDRESS}, [RED]),
    ],
)
def test_the_forms_of_a_picture_in_json(folder, cells, wanted):
    found = read(write(folder / "t.jsonl", [row(**cells)]))
    assert (shown(found), found.warnings, found.column("prompt")) == ([wanted], [], ["Which colour?"])


@pytest.mark.parametrize("cell", [RED, [RED], {"bytes": RED, "path": "/home/ann/x.png"}])
def test_bytes_in_parquet_frames_and_the_items(tmp_path, cell):
    rows = [row(image=cell), row("2", image=None)]
    pl.DataFrame(rows).write_parquet(path := tmp_path / "t.parquet")
    for given in (path, pl.DataFrame(rows), pd.DataFrame(rows)):
        assert shown(read(given)) == [[RED], []]
    verdicts = pl.DataFrame(rows).select("model", "item_id", "passed", image=pl.lit("python:3.11"))
    assert shown(read(verdicts, items=str(path))) == [[RED], []]


def test_a_wide_table_and_a_column_of_another_name(folder):
    path = write(folder / "t.csv", "id,figure,a,b\n1,red.png,1,0\n2,more/blue.jpg,0,1")
    assert shown(read(path, columns={"image": "figure"})) == [[RED], [BLUE]] * 2


def test_a_picture_in_messages_is_stored_beside_them(folder, tmp_path):
    parts = [{"type": "image_url", "image_url": {"url": url}} for url in (ADDRESS, "more/blue.jpg")]
    messages = [{"role": "user", "content": parts}, {"role": "assistant", "content": "Green"}]
    path = write(folder / "t.jsonl", [{"model": "a", "item_id": "1", "passed": False, "messages": messages}])
    (file,) = stored(tmp_path / "results", path).files
    assert shown(read(tmp_path / "results")) == [[RED, BLUE]]
    cells = str(pl.read_parquet(file).rows())
    assert ENCODED[:30] not in cells
    assert "blue.jpg" not in cells


def test_a_picture_after_a_greeting_is_the_items_and_one_after_the_answer_is_not(folder, tmp_path):
    def sending(url):
        return {"role": "user", "content": [{"type": "image_url", "image_url": {"url": url}}]}

    hello, answer = ({"role": "assistant", "content": said} for said in ("How can I help?", "Green"))
    messages = [hello, sending(ADDRESS), answer, sending("more/blue.jpg"), answer]
    path = write(folder / "t.jsonl", [{"model": "a", "item_id": "1", "passed": False, "messages": messages}])
    assert shown(read(path)) == [[RED]]


def test_each_unusable_picture_has_one_warning_and_leaks_nothing(folder, tmp_path):
    secret = write(tmp_path / "secret.png", picture("green"))
    (folder / "link.png").symlink_to(secret)
    write(folder / "cut.png", RED[:-20])
    write(folder / "cut.jpg", picture("red", "JPEG", (400, 400))[:-900])
    write(folder / "vast.png", picture(0, size=(8000, 8000), mode="1"))
    write(folder / "drawn.svg", "<svg/>")
    causes = {
        "no such file": ["gone.png", "nul\0.png"],
        "outside": ["../secret.png", str(write(tmp_path / "notes", "x")), "link.png"],
        "damaged": ["cut.png", "cut.jpg", "drawn.svg"],
        "million pixels": ["vast.png"],
        "never fetched": ["https://pictures.invalid/a"],
    }
    cells = [cell for group in causes.values() for cell in group]
    rows = [row(f"{at:02}", model, image=cell) for model in "ab" for at, cell in enumerate(cells)]
    found = read(path := write(folder / "t.jsonl", rows))
    assert shown(found) == [[None]] * len(rows)
    assert len(found.warnings) == len(causes)
    for warning, (cause, group) in zip(found.warnings, causes.items(), strict=True):
        assert all(part in warning for part in ("t.jsonl", cause, group[0]))
    sitegen("build", path, "--out", site := tmp_path / "site")
    for file in filter(lambda file: file.is_file(), site.rglob("*")):
        held = str(pl.read_parquet(file).rows()).encode() if file.suffix == ".parquet" else file.read_bytes()
        assert str(tmp_path).encode() not in held
        assert b"secret.png" not in held


def test_a_warning_leaves_out_the_secrets_of_an_address():
    (warning,) = read(pl.DataFrame([row(image="https://ann:word@pictures.invalid/a.png?sig=1")])).warnings
    assert "'https://pictures.invalid/a.png'" in warning


def test_pictures_can_be_left_out():
    messages = [{"role": "user", "content": [{"type": "image_url", "image_url": {"url": ADDRESS}}]}]
    table = pl.DataFrame([row(image=[ADDRESS], messages=json.dumps(messages))])
    assert "image" not in read(table, columns={"image": ""}).rows


def test_the_settings_folder_may_hold_the_pictures(folder):
    path = write(folder / "runs" / "t.jsonl", [row(image="../red.png")])
    loaded = api.load(path, config=write(folder / "sitegen.toml", ""))
    assert [file.read_bytes() for file in loaded.benchmarks[""].text.pictures.values()] == [RED]


@pytest.mark.parametrize("cell", ["ghcr.io/a/b:1.2", "/scratch/env.sif", "docker://ubuntu", 3, ["a:1", "b"]])
def test_a_container_is_no_picture(tmp_path, cell):
    pl.DataFrame([row(image=cell)]).write_parquet(path := tmp_path / "t.parquet")
    stored(tmp_path / "results", path)
    for found in (read(path), read(tmp_path / "results")):
        assert ("image" in found.rows, found.warnings) == (False, [])


def test_a_private_item_keeps_its_picture(folder):
    rows = [row(image="red.png", family="open"), row("2", image="more/blue.jpg", family="held")]
    settings = write(folder / "sitegen.toml", "[families.held]\npublish_text = false")
    results = api.load(write(folder / "t.jsonl", rows), config=settings).benchmarks[""]
    text = PublicText(results)
    assert text.read([0, 1], ["image"])["image"].is_null().to_list() == [False, True]
    assert list(map(text.picture, results.text.pictures)) == [RED, None]


def test_a_picture_is_part_of_its_item(folder):
    write(folder / "copy.png", RED)
    pictures = {
        "1": ("red.png", "copy.png"),
        "2": ("more/blue.jpg", "gone.png"),
        "3": ("red.png", "more/blue.jpg"),
        "4": (ADDRESS, None),
        "5": ("gone.png", "gone.png"),
    }
    rows = [row(item, "ab"[at], image=pair[at]) for item, pair in pictures.items() for at in (0, 1)]
    asked = read(write(folder / "t.jsonl", rows)).results.questions
    assert asked["prompt_differs"].to_list() == [False, False, True, False, False]
    assert asked["prompt"].is_duplicated().to_list() == [True, False, False, True, False]
    assert asked["has_media"].to_list() == [False, False, False, False, True]


def test_bytes_tell_apart_items_that_go_by_their_question():
    rows = [
        {"model": "a", "question": "Which colour?", "passed": True, "image": data} for data in (RED, BLUE)
    ]
    assert read(pl.DataFrame(rows)).results.items.height == 2


def test_stored_results_do_without_the_originals(folder, tmp_path):
    rows = [
        row(item, model, image=cell) for model in "ab" for item, cell in (("1", "red.png"), ("2", ADDRESS))
    ]
    path, out = write(folder / "t.jsonl", [*rows, row("3", image="more/blue.jpg")]), tmp_path / "results"
    assert stored(out, path).added_rows == 5
    names = {
        f"{hashlib.sha256(data).hexdigest()[:20]}.{kind}" for data, kind in ((RED, "png"), (BLUE, "jpg"))
    }
    assert {file.name for file in (out / "pictures").iterdir()} == names
    shutil.rmtree(out / "pictures")
    assert len(read(out).warnings) == 1
    assert stored(out, path).added_rows == 0
    shutil.rmtree(folder)
    found = read(out)
    assert (shown(found), found.warnings) == ([[RED], [RED], [BLUE], [RED], [RED]], [])


def test_a_full_disk_leaves_no_picture(folder, tmp_path, monkeypatch):
    def copy(origin, target):
        if origin.suffix == ".png":
            raise OSError("No space left on device")
        shutil.copy2(origin, target)

    path = write(folder / "t.jsonl", [row(image=["more/blue.jpg", "red.png"])])
    monkeypatch.setattr(all_or_nothing, "shutil", type("Disk", (), {"copyfile": staticmethod(copy)}))
    with pytest.raises(OSError, match="No space"):
        stored(tmp_path / "results", path)
    assert not (tmp_path / "results").exists()


@pytest.mark.parametrize("cell", ["red.png", ["red.png"]])
def test_rows_that_were_stored_with_a_mark_and_a_path_take_new_ones(folder, tmp_path, cell):
    earlier = pl.DataFrame([row(prompt="[image 0123abcd]\nWhich colour?", image=cell)])
    write_results(earlier, (out := tmp_path / "results") / "a.parquet", FileFacts())
    assert read(out).warnings == []
    assert stored(out, write(folder / "t.jsonl", [row(model=m, image=cell) for m in "ab"])).added_rows == 1
    found = read(out)
    assert (shown(found), found.results.questions["prompt_differs"].any()) == ([[RED], [RED]], False)


@pytest.mark.parametrize("cells", [{"image": [ENCODED, "0"]}, {"image_path": ["red.png", "red.png"]}])
def test_vlmevalkit_has_a_picture_its_path_or_the_row_that_has_it(folder, cells):
    sheet = {"index": [0, 1], "question": ["Colour?", "Shape?"], "prediction": ["A", "B"], "hit": [1, 0]}
    pl.DataFrame(sheet | cells).write_csv(path := folder / "heron_MMStar_openai_result.tsv", separator="\t")
    assert shown(read(path)) == [[RED], [RED]]


def test_a_preview_reads_a_changed_picture(folder, tmp_path):
    preview = Preview([write(folder / "t.jsonl", [row(image="red.png")])], tmp_path / "preview", silent)
    assert not preview.build(Config(), "").warnings
    assert preview.pictures == [folder / "red.png"]
    write(folder / "red.png", json.dumps("no picture"))
    assert "red.png" in preview.build(Config(), "").warnings[0]


def test_math_vision_has_no_repeats():
    folder = real_data("math-vision")
    found = read(folder / "outputs", items=str(folder / "questions.jsonl"), compute={"model": "file"})
    assert (found.results.questions["prompt"].n_unique(), found.warnings) == (310, [])
    assert found.rows.filter(item_id="942")["image"][0][0].startswith(
        hashlib.sha256((folder / "images" / "942.jpg").read_bytes()).hexdigest()[:20]
    )
