"""What the page makes of a text and of a model file."""

import random

import browser
import pytest
from browser import settle
from web_support import choose, described_as, translate

from keras_nmt.formats import TFLITE
from keras_nmt.runtime.loading import open_engine
from keras_nmt.text.sentences import split_sentences


def test_the_page_gives_python_s_text(page, unseen, expected):
    lines = [*unseen[:20], "", unseen[0]]
    assert translate(page, "\n".join(lines)).split("\n") == [expected(line) for line in lines]
    assert translate(page, " ".join(unseen[:3])) == " ".join(map(expected, unseen[:3]))
    assert page.locator("h2").all_text_contents() == ["English", "German"]
    assert translate(page, "") == page.text_content("#notes") == ""


def test_a_float_file_gives_python_s_scores(chromium, float_file, unseen):
    sentences = [*unseen[:10], "", "Größe 12 😀 東京"]
    with browser.served(float_file) as address, chromium.new_page(service_workers="block") as page:
        page.goto(address)
        _, rows = browser.translate_each(page, sentences)
    for row, python in zip(rows, open_engine(float_file).translate(sentences), strict=True):
        assert (row["text"], row["truncated"]) == (python.text, python.truncated)
        assert row["score"] == pytest.approx(python.score, abs=1e-3)


def test_it_keeps_up_with_typing_and_needs_no_network_once_loaded(visit, unseen, expected):
    page = visit()
    loaded = list(visit.requests)
    assert any(url.endswith(".wasm") for url in loaded)  # The worker's requests are seen too.
    page.context.set_offline(True)
    page.locator("#source").press_sequentially(unseen[0])
    settle(page)
    assert page.text_content("#target") == expected(unseen[0])
    assert visit.requests == loaded


def test_text_is_normalised_and_split_and_keeps_its_lines(echo):
    text = "  A cafe\u0301.  Is it\u00a0 3.5 km?\n\n \n東京。大阪。\n"
    assert translate(echo, text) == "«A café.» «Is it 3.5 km?»\n\n\n«東京。» «大阪。»\n"
    assert not echo.locator("mark").count()


def test_sentences_are_split_as_in_python(echo):
    tired = ["I am tired.", "i want to go home.", "see you tomorrow.", "Mr. Smith is here."]
    assert translate(echo, " ".join(tired)) == " ".join(f"«{each}»" for each in tired)
    text = "See www.Example.Org/a.B today. Go.\n---\n12"
    assert translate(echo, text) == "«See www.Example.Org/a.B today.» «Go.»\n---\n12"

    pieces = [
        *tired, "Dr. J. Brown paid 3.15 dollars!", '"Go away.', 'Now."', '"Why?" she asked.',
        "So am I.", "(It is old.)", "Er kam am 3. Oktober bzw. Anfang Mai.", "„Ja.“", "Well…",
        "駅はどこですか。", "「右です！」", "यह एक है।", "هل هو هنا؟", "😀", "e.g. this", "1.",
        '"Stay," he said.',
    ]  # fmt: skip
    choose_from = random.Random(0).choices
    lines = [" ".join(choose_from(pieces, k=count)) for count in [1, 2, 3, 5, 8] * 20 + [800]]
    script = """async ([text, language]) => {
        const { loadSplitter, split } = await import("./text.js");
        await loadSplitter();
        return split(text, language);
    }"""
    for language in ["en", "de_DE", "x-Pirate", None]:
        found = echo.evaluate(script, ["\n".join(lines), language])
        assert found == [split_sentences(line, language) for line in lines]


@pytest.mark.parametrize("unit", ["word ", "a, b ", "東", "😀", "👩‍👩‍👧", "\u0301"], ids=ascii)
def test_a_long_sentence_is_cut_and_nothing_is_lost(echo, unit):
    text = "x" + unit * 900
    parts = translate(echo, text)[1:-1].split("» «")
    assert "".join(parts).replace(" ", "") == text.replace(" ", "")
    assert max(len(part.encode()) for part in parts) <= 1024
    assert "translated in parts" in echo.text_content("#notes")


def test_truncation_is_avoided_or_else_shown(page, int8_file):
    # Not Python's text: nonsense is full of near ties, which int8 breaks differently here.
    halves = [" ".join(["a"] * count) for count in (150, 151)]
    expected = [translate(page, half) for half in halves]
    assert all(expected) and translate(page, " ".join(halves)) == " ".join(expected)
    assert "translated in parts" in page.text_content("#notes")
    choose(page, described_as(int8_file, source_pieces=999))
    assert page.locator("mark").count() == 1 and "truncated" in page.text_content("#notes")


def test_markup_in_a_translation_stays_text(echo):
    markup = "<img src=x onerror=document.title=1><b>&amp;</b>"
    assert translate(echo, markup) == f"«{markup}»"
    assert not echo.locator("img, b").count()


def test_markup_in_a_file_stays_text(page, int8_file):
    facts = {
        "source_language": "<i>x",
        "target_language": None,
        "origin": "<i>o",
        "licence": "<i>l",
    }
    choose(page, described_as(int8_file, **facts), "<i>a")
    assert [page.inner_text("#origin"), page.inner_text("#licence")] == ["<i>o", "<i>l"]
    assert page.locator("h2").all_text_contents() == ["<i>x", "target"]
    assert "<i>a" in page.text_content("#model")
    choose(page, b"junk", "<i>b")
    assert "<i>b" in page.text_content("#error") and not page.locator("i").count()


def test_an_unfit_file_is_refused_and_the_old_one_stays(page, int8_file, unseen, expected):
    content = int8_file.read_bytes()
    flipped = bytearray(content)
    flipped[len(content) // 2] ^= 1
    newer = TFLITE.version + 1
    for unfit, cause in [
        (b"", "not a .tflite file"),
        (b"<html>" * 10, "not a .tflite file"),
        (content[:-8], "keras_nmt did not export it"),
        (content[:1000], "incomplete"),
        (bytes(flipped), "damaged"),
        (described_as(int8_file, format_version=newer), f"stored in format {newer}"),
    ]:
        choose(page, unfit)
        assert cause in page.text_content("#error")
    assert translate(page, unseen[0]) == expected(unseen[0])


def test_a_file_can_be_dropped_on_a_page_without_one(visit, address, int8_file, unseen, expected):
    page = visit("model.tflite", status=404)
    assert translate(page, unseen[0]) == page.text_content("#error") == ""
    page.route(address + "dropped", lambda route: route.fulfill(path=int8_file))
    transfer = page.evaluate_handle("""async () => {
        const transfer = new DataTransfer();
        transfer.items.add(new File([await (await fetch("dropped")).blob()], "dropped.tflite"));
        return transfer;
    }""")
    page.dispatch_event("#source", "drop", {"dataTransfer": transfer})
    settle(page)
    assert page.text_content("#target") == expected(unseen[0])
