"""Inspect: a .json log, or a .eval log, which is a zip with a member for each sample and epoch."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from sitegen.errors import SitegenError, listed, quoted
from sitegen.importers.files.archive import open_archive
from sitegen.importers.files.file import File
from sitegen.importers.harnesses import inspect_sample
from sitegen.importers.harnesses.inspect_sample import Score, describe, key_of, question_of, scores_of
from sitegen.importers.harnesses.reading import below, note, opened, outline, warning
from sitegen.importers.harnesses.settings import answer_settings
from sitegen.importers.values import LIKE_A_VERDICT, Record, field, fingerprint, keyword
from sitegen.results.grading import lower_is_better
from sitegen.results.messages import message_text
from sitegen.results.prompt_form import without_media_hashes

NAME = "Inspect"
TOGETHER = True  # a log that was scored again, or edited, replaces the one it was made from

_HEADERS = ("header.json", "_journal/start.json")  # an unfinished log has only the second
# Of an eval's config: which samples run, how many at once, and what is done about errors and logs.
_NO_SETTING = re.compile(
    r"limit|(sample|epochs|sandbox|score|acp)_.*|.*_on_(error|fail)|notification|trace"
    r"|max_(samples|tasks|subprocesses|sandboxes|dataset_memory)"
)
_EMPTY_ATTEMPT = ("inspect_ai/empty_attempt", "empty_attempt")  # where zeroed samples get their scores
_IDS = ("eval_id", "task_id")
_MEANS = ("accuracy", "mean")
_OF_PASSES = re.compile("acc|mean|pass|correct|exact|success|solve|match", re.IGNORECASE)
_USES_TARGET = re.compile(r"(match|includes|pattern|answer|exact|f1|choice|math|model_graded_(qa|fact))\d*")


def recognise(path: Path) -> bool:
    if (file := opened(path)).zipped:
        with open_archive(file) as archive:
            return any(name in archive.members for name in _HEADERS)
    spec = outline(path).get("eval")
    if not isinstance(spec, dict) or {"version", "status", "plan"}.isdisjoint(outline(path)):
        return False
    return "run_id" in spec or {"task", "model"} <= spec.keys()


def read(*paths: Path) -> Iterator[Record]:
    headers = {file: _header(file) for file in map(opened, paths)}
    evals, replaced = defaultdict(list), set()
    for file, header in headers.items():
        spec = headers[opened(file)]["eval"]
        if any(map(spec.get, _IDS)):
            identity = [spec.get(key) for key in (*_IDS, "created", "model", "task")]
            evals[fingerprint([identity, _settings(header)[:-1]])].append(file)
    for files in (files for files in evals.values() if files[1:]):
        last: dict[str, File] = {}
        revisions = {file: _revision(opened(file)) for file in files}
        # Without times, the names tell: Inspect adds -scored, -scored-1 and so on.
        for file in sorted(files, key=lambda f: (revisions[f][1], len(f.stem), f.stem), reverse=True):
            if (kept := last.setdefault(revisions[file][0], file)) is not file:
                replaced.add(file)
                yield note(file, f"skipped for {kept}, which has the same answers, and was scored last.")
    for file, header in headers.items():
        if header["eval"].get("solver") in _EMPTY_ATTEMPT:
            notice = note if paths[1:] else warning
            yield notice(file, "skipped, as the solver empty_attempt asks no model.")
        elif file not in replaced:
            yield from _read_log(opened(file), header)


def _revision(file: File) -> tuple[str, str]:
    """A hash of a log's answers, and when it was last scored or edited."""
    answers, times = [], [""]
    for sample in _samples(file, share=0):
        response = inspect_sample.describe_output(sample.get("output") or {})["response"]
        answers.append(fingerprint([sample["id"], sample.get("epoch"), sample.get("uuid") or response]))
        events = (e for e in sample.get("events") or () if e.get("event") in ("score", "score_edit"))
        edits = (field(score.edit, "provenance") or {} for score in scores_of(sample).values())
        times.append(max((_in_utc(event.get("timestamp")) for event in (*events, *edits)), default=""))
    return fingerprint(sorted(answers)), max(times)


def _in_utc(time: str | None) -> str:
    if not time:
        return ""
    moment = datetime.fromisoformat(time)
    return moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC).isoformat()


def _read_log(file: File, header: Record) -> Iterator[Record]:
    if field(header, "eval.config.sample_id") == []:  # --sample-id named only other tasks' samples
        return
    first, first_scores = _first_scored(file)
    if not first:
        yield warning(file, "skipped, as it has no scored samples. Log the samples, and see `inspect score`.")
        return
    spec, names = header["eval"], _metric_names(header, first_scores)
    task = spec["task"].rpartition("/")[2]
    metrics: Record = {name: {"by_item": True} for name in names}
    # Samples without ids are numbered in their shuffled order, which differs from run to run.
    ids = field(spec, "dataset.sample_ids") or []
    shuffled = bool(field(spec, "dataset.shuffled") and ids[1:]) and ids == [*range(1, len(ids) + 1)]
    shown = [spec.get("config"), spec.get("model_generate_config"), field(header, "plan.config")]
    run = {
        "files": [file],
        "model": spec["model"],
        "task": task,
        "mark": ":",
        "replay": {"task": spec["task"]},
        "arguments": dict(spec.get("task_args") or {}),
        "first_question": fingerprint([question_of(first), key_of(first)]),
        "settings": _settings(header),
        "shown_settings": shown,
        "time": _in_utc(spec.get("created")),
        "complete": header.get("status") == "success",
        "metrics": metrics,
        "family_in_fields": True,
        "renumbered": shuffled,
    }
    yield {"run": run}
    if shuffled:
        yield note(task, "its samples were numbered after shuffling, so items are known by their question.")
    words, met = {name: _Words() for name in names}, Counter[tuple[str, int]]()
    for sample in _samples(file):
        sample.setdefault("epoch", 1)
        scores = scores_of(sample)
        cells = describe(sample, scores, names, spec)
        for name in words.keys() & scores.keys():
            words[name].add(scores[name], cells["metrics"][name]["answer"], cells["expected"])
        if isinstance(sample["id"], int):  # a name that the author gave is no position
            cells["question"] = [question_of(sample), sorted(sample.get("choices") or ())]
            # Later turns may answer what the model said, so they count only where nothing else is left.
            turns = [m["content"] for m in cells["messages"] if m["role"] == "user"][1:] if shuffled else []
            cells["detail"] = [key_of(sample), list(map(message_text, turns))]
        item = _question_id(sample, met) if shuffled else sample["id"]
        yield cells | {"item_id": item, "attempt": sample["epoch"] - 1, "fields": sample.get("metadata")}
    for name in names:
        metrics[name] |= _facts(header, name, names, words[name], file)
    if (status := header.get("status") or "started") != "success":
        yield warning(file, f"the run did not finish ({quoted(status)}), so samples may be missing.")


def _samples(file: File, share: float = 1) -> Iterator[Record]:
    if not file.zipped:
        yield from below(file, "samples", share=share)
        return
    with open_archive(file) as archive:
        if any(name.endswith("/skeleton.json") for name in archive.members):
            fix = "Give the log as it was before `inspect log convert-chunked`."
            raise SitegenError("stores its samples in chunks, which only Inspect reads.", fix=fix, file=file)
        for name in sorted(archive.members):
            if name.startswith("samples/") and name.endswith(".json"):
                yield archive.json(name, share)


def _header(file: File) -> Record:
    if file.zipped:
        with open_archive(file) as archive:
            return dict(archive.json(next(name for name in _HEADERS if name in archive.members)))
    header: Record = dict.fromkeys(("status", "eval", "plan", "results"))
    for _ in below(file, "samples", rest=header, share=0):
        if header["eval"] and header["results"]:
            break
    return header


def _first_scored(file: File) -> tuple[Record | None, dict[str, Score]]:
    """With its scores. Where none is scored, a sample with an error shows that the run is worth reading."""
    errored = None
    for sample in _samples(file, share=0):
        scores = scores_of(sample)
        if any(score.number is not None or score.unreadable for score in scores.values()):
            return sample, scores
        errored = errored or (sample if scores or sample.get("error") else None)
    return errored, {}


def _summaries(header: Record) -> list[Record]:
    results = header.get("results") or {}
    if "scorer" in results:  # the first version of the format had one scorer
        return [{"name": inspect_sample.ONLY_SCORER, "metrics": results.get("metrics")}]
    return list(results.get("scores") or ())


def _metric_names(header: Record, first: dict[str, Score]) -> list[str]:
    """The scores of the first scored sample and of the header, with the one that Inspect reports first."""
    summaries = [field(header, "results.headline") or {}, *_summaries(header)]
    named = [name for summary in summaries for name in _spellings(summary) if name in first]
    scorers = {name.partition("/")[0] for name in first}
    declared = [scorer["name"] for scorer in field(header, "eval.scorers") or ()]
    declared = [*(s["name"] for s in summaries[1:] if s["name"] == s.get("scorer")), *declared]
    names = dict.fromkeys([*named, *first, *(name for name in declared if name not in scorers)])
    order = [name.partition("/")[0] for name in names]

    def rank(name: str) -> tuple[bool, bool, int, bool]:
        scorer, _, part = name.partition("/")
        unreadable = name in first and first[name].unreadable
        return (not _reported(header, name), unreadable, order.index(scorer), not LIKE_A_VERDICT.search(part))

    return sorted(names, key=rank) or [inspect_sample.ONLY_SCORER]


def _reported(header: Record, score: str) -> list[str]:
    """The metrics of a score. A scorer without any only does a chore, such as saving a file."""
    scorer = score.partition("/")[0]
    if summaries := _summaries(header):
        parts = (s for s in summaries if score in (*_spellings(s), s.get("scorer")))
        whole = (s for s in summaries if s["name"] == scorer)
        return [name for summary in (*parts, *whole) for name in summary.get("metrics") or ()]
    scorers = (s for s in field(header, "eval.scorers") or () if s["name"] == scorer)
    return [str(field(m, "name")).rpartition("/")[2] for s in scorers for m in s.get("metrics") or ()]


def _spellings(summary: Record) -> tuple[str, str]:
    """What the score of a summary may be called."""
    name = summary.get("name") or summary.get("score") or summary.get("scorer")
    return f"{summary.get('scorer')}/{name}", str(name)


def _question_id(sample: Record, met: Counter[tuple[str, int]]) -> str:
    """Stored results have these ids, so they stay as they are."""
    text = question_of(sample)
    question = fingerprint([text and without_media_hashes(text), sorted(sample.get("choices") or ())])
    met[question, sample["epoch"]] += 1
    turn = met[question, sample["epoch"]]
    return f"{question}-{turn}" if turn > 1 else question


def _settings(header: Record) -> list[Any]:
    spec, steps = header["eval"], field(header, "plan.steps") or ()
    plan = {re.split("[/@]", step.get("solver", ""))[-1]: step.get("params") for step in steps}
    roles, config = spec.get("model_roles") or {}, spec.get("config") or {}
    return [
        {"solver": re.split("[/@]", spec.get("solver") or "+".join(plan))[-1]},
        spec.get("model_generate_config"),
        field(header, "plan.config"),
        spec.get("model_args"),
        {key: value for key, value in config.items() if not (value is False or _NO_SETTING.fullmatch(key))},
        {"plan": plan, "solver_args": spec.get("solver_args")},
        {"steps": [[step.get("solver"), answer_settings(step.get("params"))] for step in steps]},
        {f"{role}_model": field(player, "model") for role, player in roles.items()},
    ]


class _Words:
    """What a scorer gave that is neither one of Inspect's grades nor a number."""

    def __init__(self) -> None:
        self.scores = self.grades = 0
        self.met_key = False
        self.unreadable, self.foreign = Counter[str](), Counter[str]()

    def add(self, score: Score, answer: Any, key: str | None) -> None:
        self.scores += 1
        self.grades += score.value in ("C", "I")
        if score.number == 1 and not self.met_key:
            self.met_key = keyword(answer) == keyword(key)
        if score.unreadable or score.is_foreign_word:
            (self.unreadable if score.unreadable else self.foreign)[str(score.value)] += 1


def _facts(header: Record, metric: str, names: list[str], words: _Words, file: File) -> Record:
    figures, (scorer, _, part) = _reported(header, metric), metric.partition("/")
    # C is right however it is summed up, while numbers that make a word error rate are errors.
    falling = lower_is_better(metric) or (not words.grades and any(map(lower_is_better, figures[:1])))
    facts: Record = {"falling": falling, "notices": []}
    # A target is for all scorers, so among several nothing else says that this one compares with it.
    scorers = {name.partition("/")[0] for name in names if _reported(header, name)}
    if len(scorers) > 1 and not (words.met_key or _USES_TARGET.fullmatch(scorer)):
        facts["blank"] = ["expected"]
    rivals = [name for name in names if name.startswith(f"{scorer}/") and name != metric]
    if figures and not (words.grades or falling or any(map(_OF_PASSES.search, figures))):  # as refusal_rate
        said = f"Inspect sums up {quoted(metric)} as {listed(figures, 3)}, and a high score is taken for a"
        facts["doubt"] = f"{said} pass. If that is right, say so with --metric {metric}."
    elif rivals and not LIKE_A_VERDICT.search(part):
        said = f"{quoted(metric)} is taken for the verdict, and not {listed(rivals, 3)}."
        facts["doubt"] = f"{said} --metric settles that."
    if words.unreadable:
        said = f"{words.unreadable.total():,} scores, such as {quoted(next(iter(words.unreadable)))}, are"
        said += " neither grades nor numbers, and count as ungraded. --metric chooses another scorer."
        facts["notices"].append(warning(file, said))
    default = next(iter(field(header, "eval.config.epochs_reducer") or ()), "mean")
    summaries = [s for s in _summaries(header) if metric in _spellings(s)]
    if means := [summary for summary in summaries if (summary.get("reducer") or default) == "mean"]:
        stated = (field(means[0], f"metrics.{name}.value") for name in _MEANS)
        facts["headline"] = next((figure for figure in stated if figure is not None), None)
    elif summaries:
        reducer = quoted(summaries[0].get("reducer") or default)
        facts["notices"] += [note(file, f"its headline reduces epochs by {reducer}, and ours by the mean.")]
    return facts | _objection(header, metric, names, words)


def _objection(header: Record, metric: str, names: list[str], words: _Words) -> Record:
    """Why a scorer's values may be no verdicts. Among categories, `right` and `C` are two more of them."""
    figures, unreadable = _reported(header, metric), words.unreadable.total()
    categories = listed([*words.foreign, *words.unreadable], 4)
    cause = f"the scorer {quoted(metric)} gives categories, such as {categories}, and not verdicts."
    confirm = f"If they do mean pass and fail, say so with --metric {metric}."
    lettered = any(len(word) == 1 for word in words.unreadable)
    if lettered or 2 * unreadable > words.scores or (words.foreign and unreadable):
        fixes = (f"Choose a scorer that grades, as in --metric {name}." for name in names if name != metric)
        rescore = "Score the log again with a scorer that gives C and I: see `inspect score`."
        return {"refusal": (cause, next(fixes, rescore))}
    if words.foreign and set(_MEANS).isdisjoint(figures):
        return {"unconfirmed": (cause, confirm)}
    declared = any(s["name"] == metric for s in field(header, "eval.scorers") or ())
    if declared and words.scores and set(figures) <= {"frequency"} and not field(header, "eval.metrics"):
        cause = f"Inspect reports no figure for the scorer {quoted(metric)}, so it may give no verdicts."
        return {"unconfirmed": (cause, confirm)}
    return {}
