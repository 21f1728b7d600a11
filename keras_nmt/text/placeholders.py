"""Putting spans back into a translation, each exactly once."""

import re

from keras_nmt.text.characters import PLACEHOLDERS
from keras_nmt.text.spans import DIGIT, MARK, NUMBER, Place, Span
from keras_nmt.text.vocabulary import Vocabulary

_ANY = re.compile(f"[{PLACEHOLDERS}]")
_GAP = re.compile(r" |(?<=[。、，])")
_LOOSE = re.compile(r"(?:,? +)+([.,])(?!\w)")  # Punctuation that lost the word before it.
_FIGURE = re.compile(r"\d+(?:[.,:/-]\d+)*")
_ENDING = re.compile(r"[.!?。！？\"”“»«)\s]*$")


def numbered(masked: str) -> str:
    """Gives each `MARK` a placeholder piece of its own, in order."""
    pieces = iter(PLACEHOLDERS)
    return re.sub(MARK, lambda _: next(pieces), masked) if MARK in masked else masked


def with_room(source: str, spans: list[Span]) -> str:
    """Spaces between tags and words, so that a word inside tags has its usual pieces."""
    for piece, span in zip(PLACEHOLDERS, spans, strict=False):
        if span.kind == "tag":
            before, after = map(_fuses, _neighbours(source, source.index(piece)))
            source = source.replace(piece, " " * before + piece + " " * after)
    return source


def lost_places(original: str, source: str, target: str, vocabulary: Vocabulary) -> list[Place]:
    """The numbers and names that `target` does not have as often as `source` does.

    Other numbers may be right, as "May" is 5月. `original` is `source` in the user's case.
    """
    numbers = [found.span() for found in NUMBER.finditer(source)] if DIGIT.search(source) else []
    names = vocabulary.translated_words.names(source)
    lost = {a for a, b in numbers if not _as_often(source[a:b], source, target)}
    lost |= {
        a for a, b in names if _mentions(source[a:b], target) != _mentions(source[a:b], source)
    }
    merged: list[tuple[int, int]] = []
    for start, end in sorted(numbers + names) if lost else []:  # A list or a full name is one span.
        if merged and source[merged[-1][1] : start] in ("", " ", ", ", "-"):
            start = merged.pop()[0]
        merged.append((start, end))
    wanted = ((a, b) for a, b in merged if any(a <= start < b for start in lost))
    return [(start, end, Span("word", original[start:end])) for start, end in wanted]


def _mentions(name: str, text: str) -> list[bool]:
    """For each, whether it is whole. A genitive s may follow, but "Batmann" is not "Batman"."""
    return sorted(not after.removeprefix("s")[:1].islower() for after in text.split(name)[1:])


def _as_often(number: str, source: str, target: str) -> bool:
    return all(
        pattern.findall(target).count(each) == pattern.findall(source).count(each)
        for pattern, parts in ((NUMBER, [number]), (_FIGURE, _FIGURE.findall(number)))
        for each in parts
    )


def restore(source: str, target: str, spans: list[Span]) -> str:
    """Replaces the placeholders in `target`, the translation of the numbered `source`.

    One that the model doubled or invented goes, and one that it dropped is put back.
    """
    wanted = PLACEHOLDERS[: len(spans)]
    seen: set[str] = set()

    def once(found: re.Match[str]) -> str:
        keep = found[0] in wanted and found[0] not in seen
        seen.add(found[0])
        return found[0] * keep

    if not spans and not _ANY.search(target):
        return target
    numbers = {number for span in spans for number in _FIGURE.findall(span.text)}
    numbers -= set(_FIGURE.findall(source))
    mended = _FIGURE.sub(lambda found: found[0] * (found[0] not in numbers), _ANY.sub(once, target))
    for piece in wanted:
        if piece not in seen:
            mended = _insert(piece, source, " ".join(mended.split()))
    if mended != target and not _LOOSE.search(source):
        mended = _LOOSE.sub(r"\1", mended)
    target = " ".join(mended.split())
    # Tags keep the source's order whatever moved, so that they still nest.
    tags = {piece for piece, span in zip(wanted, spans, strict=True) if span.kind == "tag"}
    in_order = iter(sorted(tags))
    target = _ANY.sub(lambda found: next(in_order) if found[0] in tags else found[0], target)
    for tag in tags:
        before, after = map(_fuses, _neighbours(source, source.index(tag)))
        target = re.sub(" ?" * before + tag + " ?" * after, tag, target)

    def fill(found: re.Match[str]) -> str:
        piece = found[0]
        text = spans[wanted.index(piece)].text
        if piece in tags:
            return text
        # A space where the span would run into something that it did not touch in the source.
        before, after = _neighbours(target, found.start())
        was_before, was_after = _neighbours(source, source.index(piece))
        joins_span = after in set(wanted) - tags and after != was_after
        left = _fuses(before) and not _fuses(was_before)
        right = joins_span or (_fuses(after) and not _fuses(was_after))
        return " " * left + text + " " * right

    return _ANY.sub(fill, target)


def _neighbours(text: str, place: int) -> tuple[str, str]:
    return text[place - 1 : place], text[place + 1 : place + 2]


def _fuses(character: str) -> bool:
    return character.isalnum() and character < "\u0e00"  # Thai and what follows use no spaces.


def _insert(piece: str, source: str, target: str) -> str:
    """Between the words that stand as far along the target as the piece does along the source."""
    end, source_end = (_ENDING.search(text).start() for text in (target, source))  # type: ignore[union-attr]
    share = source.index(piece) / max(1, source_end - 1)
    gaps = [0, *(gap.start() for gap in _GAP.finditer(target, 0, end)), end]
    place = min(gaps, key=lambda gap: abs(gap - share * end))
    return f"{target[:place]} {piece}{target[place:]}" if place else f"{piece} {target}".rstrip()
