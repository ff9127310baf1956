"""Items' pictures: what a site holds of them, and where its pages show them."""

import io
import json
import random

import polars as pl
import pytest
from PIL import Image, ImageDraw

import sitegen
from sitegen.render.inlays import placed_pictures
from sitegen.render.pictures.fonts import Fonts
from sitegen.render.pictures.raster import rewritten
from sitegen.render.pictures.scene import Style
from sitegen.render.pictures.sheet import Sheet
from tests.support.browser import PHONE, axe_findings, broken_links, sideways_scroll
from tests.support.tables import grid, save, words_of
from tests.support.wording import wording

BLUE, GREEN = (10, 40, 230), (10, 200, 60)


def encoded(picture, kind="PNG", **options):
    picture.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def plain(colour, size=(300, 200)):
    return encoded(Image.new("RGB", size, colour))


def reopened(source):
    return Image.open(io.BytesIO(rewritten(source).content))


def build(folder, items, settings="", families=None):
    """`items` are prompts with their pictures. Model a fails the first alone, and both fail the others."""
    rest = " F" * (len(items) - 1)
    table = grid(a="F/FFF" + rest, b="P" + rest, c="P" + rest)
    ids = sorted(set(table["item_id"]))
    (folder / "results").mkdir()
    rows = []
    for at, (prompt, pictures) in enumerate(items):
        names = [f"{at}-{number}.png" for number in range(len(pictures))]
        for name, content in zip(names, pictures, strict=True):
            if content:
                (folder / "results" / name).write_bytes(content)
        family = families[at] if families else "shapes"
        rows.append({"item_id": ids[at], "prompt": prompt, "image": names, "family": family})
    table = table.drop("family", strict=False).join(pl.DataFrame(rows), on="item_id")
    table = table.with_columns(
        expected=pl.lit("4"), response=pl.when("passed").then(4).otherwise(5).cast(str)
    )
    return sitegen.build(save(table, folder / "results", settings), out=folder / "site"), ids


def test_a_photograph_is_upright_small_enough_and_bare():
    exif, photograph = Image.Exif(), Image.new("RGB", (4000, 1000), BLUE)
    exif.update({0x0112: 6, 0x010F: "secret maker"})  # to be turned clockwise
    photograph.paste(GREEN, (0, 0, 2000, 1000))
    source = encoded(photograph, "JPEG", exif=exif, comment="secret remark") + b"secret trailer"
    assert b"secret" not in rewritten(source).content
    shown = reopened(source)
    assert shown.size == (400, 1600)
    assert shown.getpixel((200, 10)) == pytest.approx(GREEN, abs=4)


@pytest.mark.parametrize("ink", ["black", "white"])
def test_lines_on_a_transparent_ground_stand_out(ink):
    drawing = Image.new("RGBA", (40, 40))
    ImageDraw.Draw(drawing).line((0, 20, 40, 20), ink, 3)
    shown = reopened(encoded(drawing))
    assert shown.mode == "RGB" and abs(shown.getpixel((20, 20))[0] - shown.getpixel((0, 0))[0]) > 180


def test_sixteen_bits_of_grey_keep_their_shades():
    scan = Image.new("I;16", (3, 1))
    scan.putdata([0, 2000, 4000])
    assert list(reopened(encoded(scan)).convert("L").tobytes()) == pytest.approx([0, 127, 255], abs=1)


def test_damage_gives_a_picture_or_none():
    chance = random.Random(0)
    assert rewritten(b'<svg xmlns="http://www.w3.org/2000/svg"/>') is None
    assert rewritten(plain(BLUE)[:100]) is None
    for kind in ("PNG", "JPEG", "GIF", "WEBP", "BMP") * 10:
        source = bytearray(encoded(Image.frombytes("L", (30, 30), chance.randbytes(900)), kind))
        source[chance.randrange(40, len(source))] ^= 255
        raster = rewritten(bytes(source))
        assert raster is None or Image.open(io.BytesIO(raster.content)).size == raster[2:]


@pytest.mark.parametrize(
    ("prompt", "starts"),
    [
        ("<image2> <image 1> <image2>", [9, 0]),
        ("<image_0> <image_1>", [0, 10]),
        ("<image> <image> <image>", [0, 8]),
        ("[image bbbbbbbb] [image bbbbbbbb] [image cccccccc]", [0, 34]),
        ("[image 01234567] [image]", [0, 17]),
        ("<image>a.png</image>", [20, 20]),
        ("<image7>", [8, 8]),
    ],
)
def test_a_mark_takes_the_picture_that_it_names(prompt, starts):
    inlays = placed_pictures(prompt, ["first", "second"])
    assert [inlay.start for inlay in inlays] == starts


def test_every_page_shows_the_pictures_in_view_on_a_phone(tmp_path, visit):
    filler = "Some words that go on and on. " * 300
    prompt = f"😀 Look. {filler}<image1> {filler}How many?"
    built, ids = build(tmp_path, [(prompt, [plain(BLUE, (3000, 300)), plain(GREEN)]), (None, [plain(GREEN)])])
    assert len(list(built.out.glob("pictures/*"))) == 2 and not broken_links(built.out)
    tab = visit(built.out, width=PHONE, dark=True)
    for path, holder, widths in [
        ("index.html", "#puzzle > .verbatim", [1600, 300]),
        ("index.html", ".card > .verbatim", [1600, 300]),
        ("models/a/index.html", ".card.whole", [1600, 300]),
        ("families/shapes/index.html", ".verbatim.prompt", [1600, 300]),
        (f"failures/index.html?item={ids[1]}", "#item", [300]),
        (f"failures/index.html?item={ids[0]}", "#item", [1600, 300]),
    ]:
        page = tab.open(path)
        pictures = page.locator(holder).first.locator("img")
        pictures.first.wait_for()
        assert pictures.count() == len(widths), path
        for picture, width in zip(pictures.all(), widths, strict=True):
            picture.scroll_into_view_if_needed()
            assert picture.evaluate("i => i.decode().then(() => [i.naturalWidth, i.loading])") == [
                width,
                "lazy",
            ]
            assert picture.get_attribute("width") == str(width) and picture.get_attribute("alt")
        assert not sideways_scroll(page) and wording("card.unshown.picture") not in page.inner_text("body")
    assert not axe_findings(page)
    pictures.first.click()
    page.wait_for_url("**/pictures/*.png")
    assert not tab.problems


def test_a_cards_files_show_its_picture_or_point_to_it(tmp_path):
    built, _ = build(tmp_path, [("How many? <image1>", [plain(BLUE)])])
    folder = built.out / "models/a"
    colours = {colour: count for count, colour in Image.open(folder / "card.png").convert("RGB").getcolors()}
    assert colours[BLUE] > 40_000
    [address] = json.loads((folder / "card.json").read_text())["card"]["pictures"]
    assert Image.open(folder / address).getpixel((0, 0)) == BLUE
    assert f"]({address})" in (folder / "card.md").read_text()


@pytest.mark.parametrize("content", [None, b"no picture", plain(BLUE)[:100]], ids=["missing", "text", "cut"])
def test_a_picture_that_cannot_be_had_leaves_a_placeholder_and_no_puzzle(tmp_path, content):
    built, _ = build(tmp_path, [("How many? <image1>", [content, plain(GREEN)]), (None, [plain(GREEN)])])
    assert any("0-0.png" in warning for warning in built.warnings)
    assert (built.out / "models/a/index.html").read_text().count('loading="lazy"') == 1
    assert wording("card.picture.unreadable") in words_of(built.out / "models/a/index.html")
    assert 'id="puzzle"' not in (built.out / "index.html").read_text()


def test_the_budget_goes_to_cards_first_and_none_to_private_items(tmp_path, visit):
    chance = random.Random(0)
    noise = [encoded(Image.frombytes("RGB", (400, 400), chance.randbytes(480_000))) for _ in range(8)]
    items = [(f"How many in {at}?", [picture]) for at, picture in enumerate([*noise, plain(GREEN)])]
    settings = "text_budget_mb = 1\n[families.hidden]\npublish_text = false"
    built, ids = build(tmp_path, items, settings, ["shapes"] * 8 + ["hidden"])
    files = list(built.out.glob("pictures/*"))
    assert 500_000 < sum(file.stat().st_size for file in files) <= 1_000_000
    assert {Image.open(file).size for file in files} == {(400, 400)}
    assert json.loads((built.out / "models/a/card.json").read_text())["card"]["pictures"][0]
    page = visit(built.out).open(f"failures/index.html?item={ids[7]}")
    assert page.inner_text("#item .picture") == wording("card.picture.no_room")


def test_no_puzzle_names_more_pictures_than_it_has(tmp_path):
    built, _ = build(tmp_path, [("Is <image1> larger than <image2>?", [plain(BLUE)])])
    assert built.report.puzzle is None


def test_code_on_a_cards_picture_is_in_a_fixed_width_font():
    sheet = Sheet(Fonts(), 1200, 0)
    lines = sheet.wrap("Run this.\n```\niiii\nWWWW\n```\nWhat is printed?", Style(22), 1000, 9)
    assert [line.text for line in lines if not line.style.fixed] == ["Run this.", "What is printed?"]
