"""card.png, with and without fonts."""

import shutil
import subprocess

import polars as pl
import pytest
from PIL import Image

import sitegen
from sitegen.render.models import fonts
from sitegen.render.models.canvas import Canvas, Type
from tests.support.tables import grid, save


def chinese_font():
    found = shutil.which("fc-list") and subprocess.check_output(["fc-list", "-f", "%{file}\n", ":lang=zh-cn"])
    if not found:
        pytest.skip("needs a Chinese font")
    return min(found.decode().splitlines())


@pytest.fixture
def draw(tmp_path):
    def card(prompt, settings=""):
        table = grid(a="F/FFF", b="P").with_columns(prompt=pl.lit(prompt))
        built = sitegen.build(save(table, tmp_path / "results", settings), out=tmp_path / "site")
        picture = Image.open(built.out / "models/a/card.png").convert("RGB")
        return picture.tobytes(), [warning for warning in built.warnings if "font" in warning]

    return card


@pytest.fixture
def no_fonts(monkeypatch):
    monkeypatch.setattr(fonts, "_font_folders", list)


def test_chinese_is_drawn_with_a_font_of_the_system(draw):
    chinese_font()
    (one, warnings), (other, _) = draw("一二三"), draw("上中下")
    assert one != other  # boxes for missing letters would be alike
    assert warnings == []


def test_without_fonts_only_letters_that_need_one_are_warned_of(draw, no_fonts):
    (one, warnings), (other, _) = draw("It’s “plain” → 😀"), draw("Other words")
    assert one != other
    assert warnings == []
    assert "'一'" in draw("一二三")[1][0]


def test_the_font_setting_supplies_what_the_system_lacks(draw, no_fonts):
    setting = f"font = '{chinese_font()}'"
    (one, warnings), (other, _) = draw("一二三", setting), draw("上中下", setting)
    assert one != other
    assert warnings == []


@pytest.mark.parametrize(("font", "cause"), [("gone.ttf", "does not exist"), ("sitegen.toml", "as a font")])
def test_a_bad_font_setting_is_refused_by_name(draw, font, cause):
    with pytest.raises(sitegen.SitegenError, match=f"{font}: .*{cause}"):
        draw("text", f'font = "{font}"')


def test_lines_break_between_words_unless_a_word_is_wider_than_the_line():
    canvas, words = (
        Canvas(fonts.Fonts("")),
        ["an", "antidisestablishmentarianism", "is", "uncharacteristically", "long"],
    )
    pieces = [
        ("an antidisestablish", False),
        ("ment", True),
        ("arianism is uncharacteristically long", False),
    ]

    def wrapped(width, most):
        return ["".join(token for token, _ in line) for line in canvas.wrap(pieces, Type(22), width, most)]

    for width in range(380, 700, 20):
        assert " ".join(wrapped(width, 9)).split() == words
        assert set(wrapped(width, 1)[0].split()) <= {*words, "…"}
    assert "".join(wrapped(100, 99)).replace(" ", "") == "".join(words)


def test_a_card_says_that_its_prompt_had_a_picture(draw, monkeypatch):
    said, wrap = [], Canvas.wrap
    monkeypatch.setattr(
        Canvas, "wrap", lambda self, text, *rest: said.append(text) or wrap(self, text, *rest)
    )
    draw("[image 0123abcd] Name it.")
    assert "The prompt had a picture, which is not shown here." in str(said)


def test_a_long_prompt_keeps_its_question_and_options_on_the_card_and_its_picture(
    draw, monkeypatch, tmp_path
):
    drawn, original = [], Canvas.draw
    monkeypatch.setattr(
        Canvas, "draw", lambda self, lines, *rest: drawn.extend(lines) or original(self, lines, *rest)
    )
    asked = ["Which of these best explains why the town was moved?"]
    asked += [f"{letter}. The reason that is given in this place, {letter}" for letter in "ABCDEFG"]
    draw("\n".join(["The river rose again that year. " * 90, *asked]))
    assert set(asked) <= {"".join(token for token, _ in line) for line in drawn}
    closed = (tmp_path / "site/index.html").read_text().split('id="horizons"')[1].split("<details")[0]
    assert "\n".join(asked) in closed
    drawn.clear()
    draw("def f(x):\n" + "".join(f"    x += {n}\n" for n in range(30)) + "assert f(1) == ??")
    assert {"def f(x):", "assert f(1) == ??"} <= {"".join(token for token, _ in line) for line in drawn}
