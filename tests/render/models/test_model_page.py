"""A model's page, as its vendor reads it."""

import shlex

import polars as pl
import pytest

import sitegen as api
from tests.support.browser import PHONE, axe_findings, sideways_scroll
from tests.support.cli import read_report, sitegen
from tests.support.tables import grid, words_of
from tests.support.wording import says, wording


def page(site, model, section=None):
    return words_of(site / read_report(site)["pages"][model] / "index.html", section)


def test_from_the_front_page_to_a_download_on_real_results(real_site, serve, visit):
    site = real_site("reasoning-gym-small")
    tab = visit(serve(site)).open()
    tab.locator("#leaderboard").get_by_role("link", name="deepseek/deepseek-r1").first.click()
    tab.get_by_role("link", name=wording("model.to_downloads")).click()
    with tab.expect_download() as download:
        tab.get_by_role("link", name="failures.csv").click()
    rows = pl.read_csv(download.value.path(), infer_schema=False)
    confirmed = rows.filter(status="confirmed")
    assert set(rows["model"]) == {"deepseek/deepseek-r1"}
    assert read_report(site)["cards"]["deepseek/deepseek-r1"]["item_id"] in confirmed["item_id"]
    assert tab.locator(".failure-list .id").all_text_contents() == rows["item_id"][:20].to_list()


def test_the_page_fits_a_phone_and_is_accessible(sample_site, visit):
    tab = visit(sample_site, width=PHONE, dark=True).open("models/oakhollow--wren-pro/index.html")
    assert sideways_scroll(tab) == 0
    assert axe_findings(tab) == []
    assert tab.locator("img[src='badge.svg']").evaluate("badge => badge.naturalWidth") > 100


def test_each_kind_of_standing_is_told_as_it_is(built):
    site = built(grid(a="P " * 30, b="P " * 30, c="F/FFF " * 23 + "P " * 7, half="F/PPP P P", cut="U U"))
    assert says(page(site, "a", "standing"), "model.standing.tie", others="b")
    assert says(page(site, "a", "standing"), "verdict.reason.equal")
    assert says(page(site, "a"), "card.horizon.no_failures")
    assert says(page(site, "c", "standing"), "model.standing.ranked", rank=3, n=3)
    assert says(page(site, "c", "failures"), "tally.count.candidates", n=23) and says(
        page(site, "c", "failures"), "model.failures.solo.confirmed", n=22
    )
    assert says(page(site, "c", "failures"), "model.failures.all", n=23)
    assert says(page(site, "half", "standing"), "board.why_unranked.coverage", coverage="10.0%")
    assert says(page(site, "half", "standing"), "model.result_unranked")
    assert says(page(site, "half"), "card.horizon.none_reproduced")
    assert says(page(site, "cut", "standing"), "board.why_unranked.nothing_finished")
    assert says(page(site, "cut", "unfinished"), "model.unfinished.finding", n=2, of=2, share="100%")
    assert not says(page(site, "cut"), "model.result_unranked")


def test_a_model_alone_gets_no_rank_and_no_comparison(built):
    words = page(built(grid(only="P F F P")), "only")
    assert says(words, "model.standing.one_model")
    assert says(words, "tally.count.candidates", n=2)
    assert says(words, "card.no_text")
    assert not says(words, "model.compare")


def test_lenient_grading_and_only_its_own_errata(built):
    errata = "".join(
        f'[[errata]]\nitem_id = "{item}"\naction = "{action}"\nreason = "{reason}"\n{model}\n'
        for item, action, reason, model in [
            ("q001", "pass", "Right after all", 'model = "a"'),
            ("q002", "pass", "Another model", 'model = "b"'),
            ("q003", "drop", "Bad key", ""),
        ]
    )
    site = built(grid(a="L F P P F P", b="P P F P P P"), errata)
    # b passes all five items that are left, so each weighs 1: a fails two, or one under the lenient rule.
    assert says(page(site, "a"), "model.grading.forgiven", n=1, of=2) and says(
        page(site, "a"), "model.grading.score", strict="0.400", lenient="0.200"
    )
    listed = page(site, "a", "errata")
    assert "Right after all" in listed and "Bad key" in listed and "Another model" not in listed


def test_link_previews_and_the_badge_snippet_use_the_public_address(built):
    site = built(grid(a="P F", b="P P"), 'base_url = "https://example.org/r"\ntitle = "Our [test]"')
    assert 'content="https://example.org/r/preview.png"' in (site / "index.html").read_text("utf-8")
    folder = "https://example.org/r/models/a/"
    assert f'content="{folder}card.png"' in (site / "models/a/index.html").read_text("utf-8")
    assert rf"[![Our \[test\]]({folder}badge.svg)]({folder})" in page(site, "a", "downloads")


VENDOR = "o'brien 1"
KINDS = (
    grid(**{VENDOR: "F/FFF F/FFF F/FFF F", "b": "P P P P"})
    .with_columns(
        expected=pl.lit("True"),
        response=pl.when("passed")
        .then(pl.lit("<a>True</a>"))
        .otherwise(
            pl.col("item_id").replace_strict(
                {"q000": "API Error: blocked", "q001": "True"}, default="<a>False</a>"
            )
        ),
    )
    .with_columns(answer=pl.col("response").str.extract("<a>(.+)</a>"))
)


def test_a_vendor_sees_each_failures_kind_and_how_to_check_and_dispute_it(built):
    site = built(KINDS, 'contact = "lab@example.org"\ncount_as_unfinished = []')
    listed, folder = page(site, VENDOR, "failures"), site / read_report(site)["pages"][VENDOR]
    assert all(
        kind in listed
        for kind in (
            wording("card.kind.request_error"),
            wording("card.kind.no_answer"),
            wording("card.kind.wrong"),
        )
    )
    expected, response, answer = (wording(f"card.part.{part}") for part in ("expected", "response", "answer"))
    assert f"{expected} True {response} True" in listed and f"{answer} True" not in listed
    assert says(listed, "model.failures.solo.confirmed", n=3) and says(
        listed, "model.failures.solo.pending", n=1
    )
    source = (folder / "index.html").read_text("utf-8")
    assert "status=confirmed&amp;solo=1" in source and "status=pending&amp;solo=1" in source

    checking = page(site, VENDOR, "checking")
    assert says(checking, "model.dispute.contact", address="lab@example.org")
    command = checking[checking.index("sitegen card") : checking.index("REPORT-ADDRESS")]
    printed = sitegen(*shlex.split(command)[1:], site, "--format", "md").stdout
    assert printed == (folder / "card.md").read_text("utf-8")
    assert "q002" in printed and "q000" not in printed and "mailto:lab@example.org?subject=" in printed


def test_a_contact_that_is_no_address_is_refused(built):
    with pytest.raises(api.SitegenError, match="contact is 'ask Sam'"):
        built(KINDS, 'contact = "ask Sam"')


def test_a_vendor_is_told_of_the_outages_that_count_against_it(built):
    responses = ["", "", "Error code: 429 - Rate limit reached", "7"] + ["5"] * 4
    site = built(
        grid(a="F F F F", b="P P P P").with_columns(response=pl.Series(responses)), "count_as_unfinished = []"
    )
    for words in (page(site, "a", "standing"), (site / "models/a/card.md").read_text()):
        assert says(words, "model.request_errors", n=1)
        assert says(words, "model.blank_failures", n=2)
    assert not says(page(site, "b"), "model.request_errors") and not says(
        page(site, "b"), "model.blank_failures"
    )


def test_many_failures_without_an_answer_are_told_beside_the_rank(built):
    table = grid(a="F F F F", b="F F F F", c="P P P P").with_columns(
        response=pl.lit("Let me see."), answer=pl.Series([None, None, "7", "7"] + ["7"] * 4 + ["5"] * 4)
    )
    site = built(table)
    assert says(page(site, "a", "standing"), "model.unanswered", share="50%")
    assert not says(page(site, "b", "standing"), "model.unanswered")


def test_one_caveat_shows_and_the_others_fold(built, visit):
    responses = ["", "Error code: 429 - Rate limit reached", "7", "7"] + ["5"] * 4
    table = grid(a="F F F P", b="P P P P").with_columns(response=pl.Series(responses))
    tab = visit(built(table, "count_as_unfinished = []")).open("models/a/index.html")
    assert says(tab.inner_text("#standing"), "model.request_errors", n=1)
    assert not says(tab.inner_text("#standing"), "model.blank_failures")
    tab.click("#standing summary")
    assert says(tab.inner_text("#standing"), "model.blank_failures", n=1)


def test_its_worst_family_is_no_finding_beside_its_blind_spots(sample_site, visit):
    tab = visit(sample_site, width=PHONE).open("models/brackwater--otter-2/index.html")
    assert tab.locator("#blind-spots .finding").count() == 1
    assert tab.locator("#families .finding").count() == 0
    assert tab.locator("#families .scroll").evaluate("table => table.scrollWidth <= table.clientWidth")


def test_a_model_that_never_fails_alone_is_told_so(built):
    site = built(grid(a="F P P", b="F F P", c="P P P"))
    assert [bool(says(page(site, model, "failures"), "model.failures.solo.none")) for model in "ab"] == [
        True,
        False,
    ]


def test_a_failure_that_was_seldom_replayed_is_not_called_repeated_or_rare(built):
    table = pl.concat([grid(a="F", b="P").with_columns(attempt=pl.lit(n)) for n in (0, 1)])
    words = page(built(table), "a", "horizon")
    assert says(words, "card.replays.attempts", failed=2, n=2)
    assert not says(words, "horizons.define")
