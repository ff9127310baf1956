"""Building small reports, and reading their pages as a visitor does."""

import re

import sitegen
from tests.support.tables import save


def build(table, folder, settings=None, **options):
    sitegen.build(save(table, folder / "results", settings), out=folder / "site", **options)
    return folder / "site"


def settled(page):
    page.wait_for_selector("main:not([aria-busy])")
    return page


def shown(tab, path):
    return settled(tab.open(path))


def counted(page):
    """The number in the explorer's opening sentence."""
    found = re.search(r"\d[\d,]*", settled(page).inner_text("#count"))
    return int(found[0].replace(",", "")) if found else 0


def listed(page):
    """The model and the item of each row."""
    return [
        tuple(text.rsplit(" ", 1))
        for text in settled(page).locator("#results > .rows a.open").all_text_contents()
    ]


def search(page, phrase):
    page.fill("#filter-q", phrase)
    page.press("#filter-q", "Enter")
    return settled(page)


def answers(page):
    """What each model's card on an item says, in their order."""
    cards = settled(page).eval_on_selector_all(
        ".answers .card", "cards => cards.map(card => [card.querySelector('h3').textContent, card.innerText])"
    )
    return dict(cards)


def follow(link):
    """Opens a link, and gives its height in the window at that moment."""
    link.focus()
    return link.evaluate("link => [link.getBoundingClientRect().top, link.click()][0]")


def focused(page):
    """The text that has the focus and its height in the window, once the rows around it are laid out."""
    return settled(page).evaluate("""async () => {
      for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame);
      return [document.activeElement.textContent, document.activeElement.getBoundingClientRect().top];
    }""")
