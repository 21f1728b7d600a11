"""The page's controls, progress and layout."""

import random

from browser import settle
from web_support import ECHO, choose, translate

#: The same, but each sentence waits until the test has allowed one more.
GATED = (
    ECHO
    + """
    const answer = onmessage, waiting = [];
    let allowed = 1;  // To open the model.
    const flush = () => { for (; allowed && waiting.length; allowed--) answer(waiting.shift()); };
    onmessage = (event) => { waiting.push(event); flush(); };
    self.allow = (count) => { allowed += count; flush(); };"""
)
LONG_TEXT = "\n".join(f"This is line {number} of a long text." for number in range(1600))
PHONE = {"width": 320, "height": 568}


def is_in_view(page, selector):
    box = page.locator(selector).bounding_box()
    return box and 0 <= box["y"] <= page.viewport_size["height"] - box["height"]


def test_the_keyboard_can_reach_select_and_copy_the_translation(echo):
    echo.context.grant_permissions(["clipboard-read", "clipboard-write"])
    assert echo.is_disabled("#copy")
    translation = translate(echo, "One. Two.\n\nThree.")
    echo.keyboard.press("Tab")
    echo.keyboard.press("Enter")
    echo.wait_for_selector("#copy:text-is('Copied')")
    assert echo.evaluate("navigator.clipboard.readText()") == translation
    echo.keyboard.press("Tab")
    echo.keyboard.press("Control+a")
    assert echo.evaluate("getSelection().toString()") == translation
    echo.click("#clear")
    assert echo.input_value("#source") == echo.text_content("#target") == ""
    echo.keyboard.press("Control+z")
    settle(echo)
    assert echo.text_content("#target") == translation


def test_a_long_text_shows_progress_from_what_is_in_view_and_keeps_a_selection(visit):
    page = visit("worker.js", body=GATED, content_type="text/javascript")
    (worker,) = page.workers
    page.evaluate(
        """(text) => {
            const [source, target] = document.querySelectorAll("#source, #target");
            source.value = text;
            source.dispatchEvent(new Event("input"));
            target.scrollTop = target.scrollHeight / 2;
        }""",
        LONG_TEXT,
    )
    assert page.inner_text("#status") == "0 of 1600 sentences" and page.is_visible("#progress")
    assert page.evaluate("document.documentElement.scrollHeight <= innerHeight")
    assert page.is_disabled("#copy")

    done = page.locator("#target span:not(.pending)")
    for _ in range(5):  # Each edit shows what has been translated so far.
        count = done.count()
        page.dispatch_event("#source", "input")
        worker.evaluate("allow(1)")
        done.nth(count).wait_for()
    assert is_in_view(page, "#target span:not(.pending) >> nth=-1")
    done.last.select_text()
    selected = done.last.text_content()
    worker.evaluate("allow(Infinity)")
    settle(page)
    assert page.evaluate("getSelection().toString()") == selected
    assert page.text_content("#target") == "«" + LONG_TEXT.replace("\n", "»\n«") + "»"
    assert page.inner_text("#status") == "1600 sentences" and page.is_hidden("#progress")


def test_after_any_edit_the_translation_is_that_of_the_whole_text(echo):
    choose_from = random.Random(0).choices
    for count in choose_from(range(6), k=15):
        lines = choose_from(["Go.", "Go.", "Stay.", "", "7"], k=count)
        wanted = [f"«{line}»" if line.endswith(".") else line for line in lines]
        assert translate(echo, "\n".join(lines)) == "\n".join(wanted)
    assert translate(echo, "word " * 40_001) == ""
    assert "up to 200,000 characters" in echo.inner_text("#notes")


def test_on_a_phone_the_translation_is_in_view(echo):
    echo.set_viewport_size(PHONE)
    for text in ["Go.", "Go on. " * 200]:
        translate(echo, text)
        assert is_in_view(echo, "#target")
        assert echo.locator("#target").bounding_box()["y"] < 0.6 * PHONE["height"]
        assert echo.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_a_refusal_is_in_view_and_goes_away(page):
    page.set_viewport_size(PHONE | {"height": 300})
    for ending in [lambda: page.click("#dismiss"), lambda: translate(page, "Go.")]:
        page.evaluate("scrollTo(0, 9999)")
        choose(page, b"junk")
        assert is_in_view(page, "#error")
        ending()
        assert page.is_hidden("#alert")
