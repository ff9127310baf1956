"""`sitegen bench`: the home benchmark."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from sitegen.commands.build import say_failures
from sitegen.commands.terminal import progress_bar, say
from sitegen.errors import SitegenError, counted, did_you_mean, listed, quoted

if TYPE_CHECKING:
    from sitegen.analysis.report import Report
    from sitegen.bench.store import Store

app = typer.Typer(help="Generate a bank of items, put it to models, and grade them.", no_args_is_help=True)

BANK, RESULTS = Path("bank.parquet"), Path("results")
CONCURRENCY, RETRIES, TIMEOUT = 8, 5, 300.0

BankFile = Annotated[Path, typer.Option(metavar="FILE", help="The bank.")]
ResultsFolder = Annotated[Path, typer.Option(metavar="FOLDER", help="The results folder.")]
BaseUrl = Annotated[
    str | None,
    typer.Option(
        metavar="URL",
        help="An OpenAI-compatible endpoint. By default the model's last one, or else OPENAI_BASE_URL.",
    ),
]
KeyEnv = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="The environment variable with the key, if not OPENAI_API_KEY."),
]
MaxTokens = Annotated[
    int | None,
    typer.Option(
        metavar="NUMBER",
        min=1,
        max=10**9,
        help="The longest reply. By default as before, or else the server's limit.",
    ),
]
Concurrency = Annotated[
    int, typer.Option(metavar="NUMBER", min=1, max=512, help="The most requests under way at once.")
]
Retries = Annotated[
    int, typer.Option(metavar="NUMBER", min=0, max=100, help="How often to repeat a request that failed.")
]
Timeout = Annotated[float, typer.Option(min=0.01, metavar="SECONDS", help="How long to wait for a reply.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Count the requests, and make none.")]
Lang = Annotated[Literal["zh", "en"], typer.Option(help="The language of the items.")]


@app.command()
def generate(
    seed: Annotated[
        int, typer.Option(metavar="NUMBER", min=0, help="Another seed gives another bank, just as hard.")
    ] = 0,
    lang: Lang = "zh",
    out: Annotated[Path, typer.Option(metavar="FILE", help="Where to write the bank.")] = BANK,
) -> None:
    """Write a bank of 1,120 items."""
    from sitegen.bench.bank import generate_bank, read_bank, write_bank

    try:
        old = read_bank(out) if out.exists() and (out.is_dir() or out.stat().st_size) else None
    except SitegenError as error:
        fix = "Name another file with --out, or delete this one."
        raise SitegenError("exists, and is not a bank to replace.", fix=fix, file=out) from error
    bank = generate_bank(seed, lang)
    write_bank(bank, out)
    say(f"Wrote {len(bank.items):,} items to {out} (bank {bank.identity}).")
    if old and old.identity != bank.identity:
        say(f"Note: it replaces bank {old.identity}, made with --seed {old.seed} --lang {old.lang}.")


@app.command()
def run(
    model: Annotated[str, typer.Option(metavar="NAME", help="The model, as the endpoint names it.")],
    base_url: BaseUrl = None,
    key_env: KeyEnv = None,
    limit: Annotated[
        int | None,
        typer.Option(metavar="NUMBER", min=1, help="Only this many items, spread over families and levels."),
    ] = None,
    stability: Annotated[
        int | None,
        typer.Option(
            metavar="NUMBER", min=2, max=100, help="Take this many samples of each item, for the flip rate."
        ),
    ] = None,
    temperature: Annotated[
        float | None, typer.Option(metavar="NUMBER", min=0, help="0 unless given; 0.7 with --stability.")
    ] = None,
    max_tokens: MaxTokens = None,
    extra_body: Annotated[
        str | None, typer.Option(metavar="JSON", help="More fields for each request. They are published.")
    ] = None,
    concurrency: Concurrency = CONCURRENCY,
    retries: Retries = RETRIES,
    timeout: Timeout = TIMEOUT,
    dry_run: DryRun = False,
    bank: BankFile = BANK,
    out: ResultsFolder = RESULTS,
) -> None:
    """Put the bank to a model, and store and grade its answers. Goes on where an earlier run ended."""
    from sitegen.bench.plan import plan_run
    from sitegen.bench.settings import for_run, from_flags

    if not model or model != model.strip() or not model.isprintable():
        raise SitegenError(f"--model is {quoted(model)}.", fix="Give the name without outer spaces.")
    given = from_flags(temperature, max_tokens, extra_body)
    store = _open_store(bank, out)
    stored = store.replies(model)
    wanted = for_run(given, stored, "stability" if stability else "main", model)
    slots = plan_run(store.bank, model, stored, wanted, samples=stability, limit=limit)
    say(f"{model}: {counted(len(slots), 'request')} to make.")
    if slots and not dry_run:
        from sitegen.commands.bench_ask import Options, ask

        ask(store, slots, {model: wanted}, Options(base_url, key_env, concurrency, retries, timeout))


@app.command()
def confirm(
    model: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Only this model's failures. May be repeated.")
    ] = None,
    budget: Annotated[
        int | None, typer.Option(metavar="NUMBER", min=0, help="The most replays to ask for.")
    ] = None,
    max_tokens: MaxTokens = None,
    base_url: BaseUrl = None,
    key_env: KeyEnv = None,
    concurrency: Concurrency = CONCURRENCY,
    retries: Retries = RETRIES,
    timeout: Timeout = TIMEOUT,
    dry_run: DryRun = False,
    bank: BankFile = BANK,
    out: ResultsFolder = RESULTS,
) -> None:
    """Replay each failure, shallowest first, to see whether it repeats."""
    from sitegen.bench.plan import plan_replays, within_budget
    from sitegen.bench.settings import for_run, from_flags

    store = _open_store(bank, out, needs_answers=True)
    for name in model or []:
        if name not in store.models:
            fix = f"{did_you_mean(name, store.models)}The models here are {listed(store.models, 20)}."
            raise SitegenError(f"holds no answers of {quoted(name)}.", fix=fix, file=out)
    stored = {name: store.replies(name) for name in model or store.models}
    given = from_flags(None, max_tokens, None)
    wanted = {name: for_run(given, replies, "main", name) for name, replies in stored.items()}

    plans = (plan_replays(report.failures, report.config.reruns, stored, wanted) for report in _reports(out))
    candidates = [replays for plan in plans for replays in plan]
    taken = within_budget(candidates, budget)
    slots = [slot for replays in taken for slot in replays]
    say(f"{counted(len(taken), 'failure')} to replay: {counted(len(slots), 'request')} to make.")
    if left := len(candidates) - len(taken):
        say(f"Note: the budget leaves {counted(left, 'failure')} for later.")
    if slots and not dry_run:
        from sitegen.commands.bench_ask import Options, ask

        ask(store, slots, wanted, Options(base_url, key_env, concurrency, retries, timeout))
        for report in _reports(out):
            say_failures(report.counts)


@app.command()
def grade(bank: BankFile = BANK, out: ResultsFolder = RESULTS) -> None:
    """Grade the stored outputs again. Makes no requests."""
    store = _open_store(bank, out, needs_answers=True)
    for model in store.models:
        rows, changed = store.regrade(model)
        say(f"{model}: graded {rows:,} rows; {changed:,} changed verdict.")


@app.command()
def sample(lang: Lang = "en", out: ResultsFolder = RESULTS) -> None:
    """Write simulated results: six made-up models answer the bank."""
    from sitegen.bench.sample.models import write_sample

    say(f"Wrote {write_sample(out, lang, progress_bar):,} simulated rows to {out}.")


def _open_store(bank: Path, out: Path, *, needs_answers: bool = False) -> "Store":
    """Also saves the answers that a killed run left behind."""
    from sitegen.bench.bank import read_bank
    from sitegen.bench.store import Store

    items = read_bank(bank)
    if bank.resolve().is_relative_to(out.resolve()):
        cause = "is inside the results folder, where it would be read as results."
        raise SitegenError(cause, fix="Move the bank, or name another folder with --out.", file=bank)
    store = Store(out, items)
    for model in store.recover():
        say(f"Note: saved the answers that an interrupted run of {model} left behind.")
    if needs_answers and not store.models:
        fix = "Start with `sitegen bench run`, or name the folder with --out."
        raise SitegenError("holds no answers yet.", fix=fix, file=out)
    return store


def _reports(out: Path) -> "list[Report]":
    """Several, where the settings split the results."""
    from sitegen.api.building import analyse_each, load

    return list(analyse_each(load(out, progress=progress_bar), progress_bar).reports.values())
