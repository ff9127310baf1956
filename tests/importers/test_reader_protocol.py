"""A new source needs only `recognise` and `read`, with plain paths and dicts."""

from types import ModuleType

import pytest

from tests.importers.reading import read, refusal, write


@pytest.fixture
def use(monkeypatch):
    def only(**contents):
        reader = ModuleType("reader")
        vars(reader).update(contents)
        monkeypatch.setattr("sitegen.importers.read_files.HARNESSES", (reader,))

    return only


@pytest.fixture
def yielding(use, tmp_path):
    def given(*records):
        use(NAME="Quiz", recognise=lambda path: True, read=lambda path: records)
        return write(tmp_path / "log.db", b"\0\1")

    return given


def test_runs_get_names_and_a_check_of_their_headline(yielding):
    records = []
    for temperature, headline in (0, 0.75), (1, 0.5):
        run = {"model": "/home/me/heron", "settings": {"temperature": temperature}, "headline": headline}
        records += [{"run": run}, *({"item_id": at, "passed": at < 3} for at in range(4))]
    found = read(yielding(*records))
    assert found.rates() == {"heron (temperature=0)": 0.75, "heron (temperature=1)": 0.75}
    [warning] = found.warnings
    assert "0.75" in warning and "0.5" in warning


def test_options_choose_among_the_metrics_of_attempts(yielding):
    grades = [{"strict": 1, "loose": 1}, {"strict": 0, "loose": 1}, {"strict": 0, "loose": 0}]
    path = yielding(*({"model": "a", "item_id": at, "metrics": grade} for at, grade in enumerate(grades)))
    assert read(path).cells("passed", "passed_lenient") == [(True, True), (False, True), (False, False)]
    assert read(path, metric="loose").column("passed") == [True, True, False]
    assert "--metric" in refusal(path, metric="other")


def test_a_bare_score_meets_the_threshold(yielding):
    path = yielding({"model": "a", "item_id": 1, "score": 8}, {"model": "a", "item_id": 2, "score": 3})
    assert "--pass-threshold" in refusal(path)
    assert read(path, pass_threshold=7).column("passed") == [True, False]


def test_the_response_is_the_models_last_text_and_never_a_tools_or_an_example(yielding):
    turns = [("user", "1+1?"), ("assistant", "2"), ("user", "2+2?"), ("assistant", "5"), ("tool", "wrong")]
    chat = [{"role": role, "content": text, "given": text == "2"} for role, text in turns]
    found = read(yielding({"model": "a", "item_id": 1, "passed": False, "messages": chat}))
    assert found.cells("prompt", "response") == [("user: 1+1?\n\nassistant: 2\n\nuser: 2+2?", "5")]


def test_an_attempt_without_a_model_names_the_file(yielding):
    assert "log.db" in refusal(yielding({"item_id": 1, "passed": True}))


def test_runs_named_by_their_paths_stay_apart_and_other_versions_are_a_warning(use, tmp_path):
    def read_quiz(path):
        dataset, version = path.read_text().split()
        yield {"run": {"model": "out", "named_by_path": True, "dataset": dataset, "dataset_version": version}}
        yield {"item_id": dataset, "passed": version == "1"}

    use(NAME="Quiz", recognise=lambda path: True, read=read_quiz)
    for folder, content in ("a", "sums 1"), ("b", "sums 2"), ("c", "words 1"):
        write(tmp_path / folder / "out.txt", content)
    found = read(tmp_path)
    assert found.rates() == {"out (a)": 1, "out (b)": 0, "out": 1}
    assert [warning.partition(":")[0] for warning in found.warnings if "versions" in warning] == ["sums"]
