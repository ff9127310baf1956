"""Six made-up models, each with habits of its own, and the results that they give."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

from sitegen.bench.bank import Bank, generate_bank
from sitegen.bench.families import FAMILIES
from sitegen.bench.folder import file_for, survey
from sitegen.bench.grading import grade
from sitegen.bench.item import LEVELS, Item, Lang
from sitegen.bench.language import units
from sitegen.bench.rows import Reply, Slot, file_facts, graded_rows
from sitegen.bench.sample.answers import closing_note, right_answer, working, wrong_answer
from sitegen.errors import SitegenError
from sitegen.results.write import write_results
from sitegen.support.progress import Progress, silent

RERUNS = 3
STABILITY_SAMPLES = 5
TOKEN_BUDGET = 1024
SETTINGS = {"temperature": "0", "max_tokens": str(TOKEN_BUDGET)}
STABILITY_SETTINGS = {"stability temperature": "0.7", "stability max_tokens": str(TOKEN_BUDGET)}

_EVERY_NTH_ITEM_FOR_STABILITY = 7
_SHARE_OF_FLUKES = 0.2  # of first failures: those that the model seldom repeats


@dataclass(frozen=True)
class MadeUpModel:
    name: str
    slips: float  # its chance of a wrong answer at a middle level
    weak_at: dict[str, float] = field(default_factory=dict)  # by family: times that chance
    counts: bool = True
    vouches: float = 0.0  # its chance of a closing note on free text
    cut_off: float = 0.0
    wobble: float = 0.0  # how far sampling raises its chance of a slip; 0 if that was not measured


MODELS = (
    MadeUpModel("fernwick/heron-3", 0.03, {"exact_length": 2, "counting": 1.5}, wobble=0.4),
    MadeUpModel("oakhollow/wren-pro", 0.013, vouches=0.075, wobble=0.8),
    MadeUpModel("tidewell/marten-70b", 0.03, {"exact_length": 8, "counting": 6, "acrostic": 4}),
    MadeUpModel("brackwater/otter-2", 0.055, {"state_tracking": 7, "reversal": 2}),
    MadeUpModel("larkfield/vole-32b", 0.09, {"negative_instruction": 2}, counts=False, cut_off=0.02),
    MadeUpModel(
        "mossgate/newt-8b", 0.14, {"counterintuitive": 3, "exact_length": 2.5}, counts=False, wobble=0.6
    ),
)


def write_sample(folder: Path, lang: Lang, progress: Progress = silent) -> int:
    """Write a file per made-up model, and return the number of rows."""
    for file, source in survey(folder).items():
        if not source.facts().simulated:
            cause = "holds real results, which are never mixed with simulated ones."
            raise SitegenError(cause, fix="Name another folder with --out.", file=file)
    bank, count = generate_bank(0, lang), 0
    with progress("Simulating", len(MODELS), "model") as advance:
        for model in MODELS:
            rows = graded_rows(bank, _replies(model, bank))
            settings = SETTINGS | (STABILITY_SETTINGS if model.wobble else {})
            facts = file_facts(bank, model.name, settings, simulated=True)
            write_results(rows, file_for(model.name, folder), facts)
            count += rows.height
            advance(1)
    return count


def _replies(model: MadeUpModel, bank: Bank) -> Iterator[tuple[Slot, Reply]]:
    for number, item in enumerate(bank.items.values()):
        rng = Random(f"{model.name}/{item.item_id}")
        chance = _chance_of_slip(model, item)
        vouches = model.vouches * (1 if FAMILIES[item.family].free_text else 0.05)
        fault = "slip" if rng.random() < chance else "note" if rng.random() < vouches else None
        again = 0.1 if rng.random() < _SHARE_OF_FLUKES else 0.93

        first = _reply(rng, model, item, fault)
        yield Slot(model.name, item.item_id, "main", 1), first
        if first.finish_reason == "stop" and not grade(item, first.response or "").strict.passed:
            for attempt in range(1, RERUNS + 1):
                if rng.random() >= again:
                    reply = _reply(rng, model, item, None, may_be_cut=False)
                else:  # at temperature 0, a model mostly repeats itself
                    reply = first if rng.random() < 0.7 else _reply(rng, model, item, fault, may_be_cut=False)
                yield Slot(model.name, item.item_id, "rerun", attempt), reply

        if model.wobble and number % _EVERY_NTH_ITEM_FOR_STABILITY == 0:
            for attempt in range(1, STABILITY_SAMPLES + 1):
                failing = rng.random() < (again * 0.8 if fault else chance * model.wobble)
                reply = _reply(rng, model, item, (fault or "slip") if failing else None)
                yield Slot(model.name, item.item_id, "stability", attempt), reply


def _chance_of_slip(model: MadeUpModel, item: Item) -> float:
    # Some items are harder than their level says, and for every model alike.
    quirk = Random(item.item_id).choice([0.6, 0.8, 1, 1, 1.6])
    depth = 0.15 + 1.7 * (item.level / len(LEVELS)) ** 1.2
    return min(0.85, model.slips * model.weak_at.get(item.family, 1) * depth * quirk)


def _reply(
    rng: Random, model: MadeUpModel, item: Item, fault: str | None, *, may_be_cut: bool = True
) -> Reply:
    if may_be_cut and rng.random() < model.cut_off:
        return Reply(working(item), "length", tokens=TOKEN_BUDGET, token_budget=TOKEN_BUDGET)
    text = wrong_answer(rng, item, counts=model.counts) if fault == "slip" else right_answer(rng, item)
    if fault == "note":
        text += closing_note(rng, item)
    tokens = 2 + len(units(text, item.lang)) * 4 // 3
    return Reply(text, "stop", tokens=tokens, token_budget=TOKEN_BUDGET)
