"""Every message exists in both languages and is given its fields, also on branches that few results reach."""

import ast
import re
import tomllib

import jinja2
import pytest
from jinja2 import nodes

from sitegen.render.language.catalogue import Messages
from tests.support.cli import ROOT


def catalogue(language):
    def flatten(table, prefix=""):
        for key, value in table.items():
            yield from (
                flatten(value, f"{prefix}{key}.") if isinstance(value, dict) else [(prefix + key, value)]
            )

    files = (ROOT / "templates" / "messages" / language).glob("*.toml")
    return [pair for file in files for pair in flatten(tomllib.loads(file.read_text("utf-8")))]


def patterns(key):
    """The keys that a template's expression may stand for, as regular expressions."""
    if isinstance(key, nodes.Const):
        return [re.escape(key.value)]
    if isinstance(key, nodes.CondExpr):
        return patterns(key.expr1) + patterns(key.expr2)
    if isinstance(key, nodes.Concat):
        head, *rest = key.nodes
        tails = patterns(nodes.Concat(rest)) if rest else [""]
        return [start + end for start in patterns(head) for end in tails]
    return [r"[\w.]+"]


def calls():
    for path in (ROOT / "templates").rglob("*.html"):
        for call in jinja2.Environment().parse(path.read_text("utf-8")).find_all(nodes.Call):
            if getattr(call.node, "name", "") in ("t", "plain") and not call.dyn_kwargs:
                yield from (
                    (path.name, key, {word.key for word in call.kwargs}) for key in patterns(call.args[0])
                )
    for path in (ROOT / "sitegen" / "render").rglob("*.py"):
        for call in (
            node for node in ast.walk(ast.parse(path.read_text("utf-8"))) if isinstance(node, ast.Call)
        ):
            names = {word.arg for word in call.keywords}
            literal = call.args and isinstance(call.args[0], ast.Constant) and None not in names
            if literal and re.search(r"say$|messages\.(text|html)$", ast.unparse(call.func)):
                yield path.name, re.escape(call.args[0].value), names


def test_both_languages_have_the_same_messages_once_each():
    english, chinese = (sorted(key for key, _ in catalogue(language)) for language in ("en", "zh"))
    assert chinese == english == sorted(set(english))


def test_every_message_that_is_asked_for_exists_and_is_given_its_fields():
    messages, faults = [*catalogue("en"), *catalogue("zh")], []
    for file, pattern, given in calls():
        needs = [set(re.findall(r"\{(\w+)", text)) for key, text in messages if re.fullmatch(pattern, key)]
        satisfied = any if "+" in pattern else all  # a computed key may match its neighbours too
        if not needs or not satisfied(need <= given for need in needs):
            faults.append((file, pattern))
    assert faults == []


@pytest.mark.parametrize(
    ("language", "forms", "wanted"),
    [
        ("ru", "one=файл|few=файла|many=файлов|other=файла", "файлов файл файла файлов файл"),
        ("fr", "one=fichier|other=fichiers", "fichier fichier fichiers fichiers fichiers"),
        ("ru", "file|files", "files file files files files"),
    ],
)
def test_plurals_follow_the_language_where_their_forms_are_named(tmp_path, language, forms, wanted):
    (folder := tmp_path / "messages" / language).mkdir(parents=True)
    (folder / "own.toml").write_text(f'site.lang = "{language}"\nfiles = "{{n:{forms}}}"', "utf-8")
    messages = Messages(language, [tmp_path, ROOT / "templates"])
    assert [messages.text("files", n=n) for n in (0, 1, 2, 11, 21)] == wanted.split()


def test_a_number_that_rounds_to_zero_has_no_sign():
    number = Messages("en", [ROOT / "templates"]).number
    assert [number(-0.04, 1), number(-0.06, 1)] == ["0.0", "−0.1"]
    assert [number(n / 400, 3) for n in (321, 353, 363)] == ["0.803", "0.883", "0.908"]


def test_an_authors_message_that_replaces_none_is_named(tmp_path):
    (folder := tmp_path / "messages" / "en").mkdir(parents=True)
    (folder / "own.toml").write_text('nav.data = "Files"\nnav.gone = "Gone"', "utf-8")
    (notice,) = Messages("en", [tmp_path, ROOT / "templates"]).notices
    assert "nav.gone" in notice.text and "nav.data" not in notice.text
