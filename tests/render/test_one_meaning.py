"""A count is the length of the list that it links to, and a finding's numbers are in its figure."""

import html
import re
from urllib.parse import parse_qsl, urlsplit

import polars as pl
import pytest

import sitegen as api
from tests.render.explorer.reading import counted
from tests.support.cli import read_report
from tests.support.crowded import crowded
from tests.support.tables import grid, save, words_of
from tests.support.wording import says, wording

NUMBER = re.compile(r"(?<![\w.,])\d+(?:,\d{3})*(?:\.\d+)?%?")
NAME = re.compile(r'<(a|span) [^>]*class="name[^>]*>.*?</\1>', re.S)
COUNT_OF_ROWS = re.compile(r"\d+(?: of \d+)? (?:models?|other reasonable ways?|more|items the best)")
NOT_PRINTED = {"trend", "calculator"}  # the slope of a line, and the values of a form's fields
ITEM = pl.col("item_id").str.tail(3).cast(int)


def untidy():
    """Twelve items at each of two levels. `c` ran level 1 only, and `d` tried each item twice."""
    table = grid(
        a="F/FFF " + "PPP " * 5 + "PPF " * 6 + "F F F " + "P " * 9,
        b="P L/LLL " + "P " * 10 + "F/FFP " * 6 + "P " * 5 + "U",
        c="P P " + "F/FFF " * 9 + "F/PPP",
        d="PP PP PP " + "FF " * 9 + "PP " * 11 + "FP",
    )
    return table.with_columns(
        level=ITEM // 12 + 1,
        family=pl.format("kind-{}", pl.when(ITEM % 2 == 0).then(pl.lit("even")).otherwise(pl.lit("odd"))),
        prompt=pl.format("Question {}?", ITEM),
    )


ODD = {
    "untidy": untidy,
    "disjoint": lambda: grid(a="F P F - - -", b="- - - P F P").with_columns(level=ITEM % 2, family=ITEM // 2),
    "crowded": lambda: crowded(18, 3, 6),
}
REAL = ["reasoning-gym-small", "weirdml", "swe-bench-verified", "ifeval", "reasoning-gym"]


@pytest.fixture(scope="module")
def odd_site(tmp_path_factory):
    sites = {}

    def build(name):
        if name not in sites:
            folder = tmp_path_factory.mktemp(name)
            sites[name] = api.build(
                save(ODD[name](), folder / "in", "resamples = 200"), out=folder / "site"
            ).out
        return sites[name]

    return build


@pytest.fixture(params=["sample", *ODD, *REAL])
def site(request):
    if request.param == "sample":
        return request.getfixturevalue("sample_site")
    return request.getfixturevalue("odd_site" if request.param in ODD else "real_site")(request.param)


def numbers(markup):
    """In order, apart from those in names."""
    return NUMBER.findall(html.unescape(re.sub(r"<[^>]+>", " ", NAME.sub(" ", markup))))


def linked_counts(site):
    """The page, the query and the number of each link to a list of failures that shows a count."""
    for page in sorted(site.rglob("*.html")):
        for link in re.finditer(
            r'<a href="[./]*failures/index.html(\?[^"]+)"[^>]*>(.*?)</a>', page.read_text("utf-8")
        ):
            query, shown = html.unescape(link[1]), numbers(re.sub(r"Level \d+", "", link[2]))
            if "item=" not in query and shown and "%" not in shown[0]:
                yield page.relative_to(site).as_posix(), query, int(shown[0].replace(",", ""))


def test_each_count_is_the_length_of_the_list_that_it_links_to(site):
    columns = ["model", "family", "level", "status", "solo", "others_pass_rate", "failure_kind", "contested"]
    failures = pl.concat(
        pl.read_parquet(file, columns=columns) for file in site.glob("models/*/failures.parquet")
    ).with_columns(
        pl.col("solo").cast(int),
        kind="failure_kind",
        doubt=pl.col("contested").cast(int),
        band=4 - (pl.col("others_pass_rate") * 5 + 1e-10).floor().clip(0, 4).cast(int),
        leaders=pl.col("model").is_in(read_report(site)["leaders"]).cast(int),
    )
    failures, links = failures.cast(pl.String), list(linked_counts(site))
    lengths = {
        query: failures.filter(**dict(parse_qsl(urlsplit(query).query))).height
        for query in {query for _, query, _ in links}
    }
    assert {"index.html", "models"} <= {page.split("/")[0] for page, *_ in links}
    assert [(*link, lengths[link[1]]) for link in links if link[2] != lengths[link[1]]] == []


def test_the_explorer_counts_the_same(odd_site, visit):
    tab = visit(odd_site("untidy"))
    by_filters = {
        tuple(dict(parse_qsl(query[1:]))): (query, n) for _, query, n in linked_counts(odd_site("untidy"))
    }
    assert len(by_filters) >= 5
    for query, n in by_filters.values():
        assert (query, counted(tab.open("failures/index.html" + query))) == (query, n)


def findings_with_figures(site):
    """The page, the section's id, its finding without models' names, and its tables and charts."""
    names = re.compile(
        "|".join(rf"\b{re.escape(facts['name'])}" for facts in read_report(site)["models"].values())
    )
    for page in sorted(site.rglob("*.html")):
        source = re.sub(r"<script.*?</script>", "", page.read_text("utf-8"), flags=re.S)
        for name, section in re.findall(r'<section id="([^"]+)"(.*?)</section>', source, re.S):
            finding = re.search(r'<p class="finding">(.*?)</p>', section, re.S)
            figures = re.findall(r"<table.*?</table>|<figure.*?</figure>", section, re.S)
            if finding and figures:
                yield (
                    page.relative_to(site).as_posix(),
                    name,
                    names.sub("", NAME.sub("", finding[1])),
                    " ".join(figures),
                )


def test_each_number_in_a_finding_is_in_its_figure(site):
    found = [section for section in findings_with_figures(site) if section[1] not in NOT_PRINTED]
    missing = [
        (page, name, number)
        for page, name, finding, figures in found
        for number in set(numbers(COUNT_OF_ROWS.sub("", finding))) - set(numbers(figures))
    ]
    assert len(found) >= 4 and missing == []


def test_the_models_that_fail_alone_are_those_with_red_in_the_matrix(site):
    source = (site / "index.html").read_text("utf-8")
    cells = re.findall(
        r"<td.*?</td>", "".join(re.findall(r'<table class="matrix.*?</table>', source, re.S)), re.S
    )
    if not cells:
        pytest.skip("one family has no matrix")
    red = len(
        {model for cell in cells if 'class="solo' in cell for model in re.findall(r"model=([^&]+)", cell)}
    )
    rows = read_report(site)["leaderboard"]
    said = words_of(site / "index.html", "horizons")
    basis = read_report(site)["basis"]
    assert bool(says(said, f"horizons.all_solo.{basis}")) == (red == len(rows))
    assert bool(says(said, f"horizons.solo.{basis}", n=red)) == (0 < red < len(rows))
    assert red == re.search(r'<section id="horizons".*?</section>', source, re.S)[0].count(
        "card compact solo"
    )


def test_the_level_sentence_and_its_bars_leave_out_a_model_that_skipped_a_level(odd_site):
    # Level 1: a fails 1 + 6/3 items, b 1 and d 9, of 36. Level 2: a fails 3, b 6 and d ½, of 35.
    said = words_of(odd_site("untidy") / "index.html", "levels")
    assert says(said, "levels.thorough", n=3, first_rate="36%", first=1, last_rate="27%", last=2)
    assert re.search(wording("levels.rate_title_of", n=3) + " [^A-Z]* 36% 27% ", said)


def test_too_few_reruns_never_read_as_zero(odd_site):
    site = odd_site("untidy")
    assert re.search(r" d \(\d+\) \d+% \(\d+\) \d+% \(10\) ", words_of(site / "index.html", "matrix"))
    for page in ("models/d", "families/kind-odd"):
        assert says(words_of(site / page / "index.html"), "term.not_rerun")


def test_the_rate_with_one_try_says_that_it_is_of_other_items_than_the_pass_rate(odd_site):
    # a passes 9 of its 11 repeated items with one try, and 18 of all 24.
    said = words_of(odd_site("untidy") / "index.html", "cost")
    assert says(said, "retries.best", rate="82%") and says(said, "retries.repeated_only", n=24, rate="75.0%")


def test_an_unconfirmed_failure_is_counted_as_the_rule_counts(built):
    said = words_of(built(grid(a="FFP", b="P")) / "index.html", "horizons")
    assert says(said, "card.replays.too_few", again=1, further=2)
    assert says(said, "horizons.read", needed=2, reruns=3)


def test_a_models_levels_count_only_the_items_that_it_finished(odd_site):
    said = words_of(odd_site("disjoint") / "models/a/index.html", "levels")
    assert re.findall(r"Level (\d) (\d+) ", said)[-2:] == [("0", "2"), ("1", "1")]


def test_more_models_do_not_make_a_rate_on_two_items_sure(tmp_path):
    table = grid(**dict.fromkeys("abcdef", "F F " + "P P P F " * 3)).with_columns(
        family=pl.when(ITEM < 2).then(pl.lit("small")).otherwise(pl.lit("large")), level=1
    )
    site = api.build(save(table, tmp_path / "in", "resamples = 200"), out=tmp_path / "site").out
    assert " 0% 75% 64% Items 2 12 14 " in words_of(site / "index.html", "matrix")
    assert re.findall(r"\d+%†", words_of(site / "families" / "index.html")) == ["100%†"]
    assert f"{wording('matrix.all_models')} 100%† 100%†" in words_of(
        site / "families" / "small" / "index.html", "rates"
    )


def test_the_words_fit_one_model_and_a_puzzle_without_a_key(tmp_path):
    table = grid(a="F P P P").with_columns(
        family=ITEM // 2, level=ITEM // 2, prompt=pl.format("What is {} and 2?", ITEM), response=pl.lit("9")
    )
    words = words_of(api.build(save(table, tmp_path / "in"), out=tmp_path / "site").out / "index.html")
    assert says(words, "levels.rates", first_rate="50%", first=0) and says(
        words, "matrix.hardest", rate="50%"
    )
    assert says(words, "puzzle.reveal_no_key") and not says(words, "puzzle.reveal")
