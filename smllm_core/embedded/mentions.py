"""The events that prompts name, as in *then fire done*."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from smllm_core.base.derived import cached_by_text

_CONTEXT = 240
_MOST_VERBS = 10_000
# A line may wrap anywhere, also in a Markdown quotation; a blank line or a new list item ends the phrase.
_GAP = r"(?:[ \t]*+\r?\n[ \t>]*+|[ \t\xa0]++)"
_MARKS = "`\"'*\u2018\u2019\u201c\u201d«»"
_NAME = rf"(?P<mark>[{_MARKS}]{{0,5}})(?P<name>[A-Za-z0-9_][A-Za-z0-9_-]*+)(?!\w|[.'\u2019]\w)(?P<shut>[{_MARKS}]*+)"
_FIRE = re.compile(r"fir(?:es?|ing)(?![^\W_])")
_FIRST = (
    rf"[*_]{{0,3}}:?{_GAP}(?:(?:either|only){_GAP})?"
    rf"(?P<the>(?:the|an?){_GAP}(?!or\b))?(?P<event>event{_GAP}(?=\S))?{_NAME}"
)
_NEXT = rf"(?P<comma>,)?(?:{_GAP}?(?P<slash>[/|]){_GAP}?|{_GAP}(?P<or>n?or{_GAP})?){_NAME}"
_ONE_OF = rf"[*_]{{0,3}}{_GAP}(?:exactly )?one of(?: (?:these|the following))?(?: events)?(?::|(?<=of)(?= (?!the)))"
_HEADS_A_LIST = rf"(?:{_ONE_OF}|[*_]{{0,3}}:)[*_]{{0,3}}(?=[ \t]*\r?\n)"
_ITEM = rf"(?:[ \t]*\r?\n){{1,2}}[ \t]*(?:[-*+]|\d+[.)])[ \t]+(?:{_NAME})?"
_ITEM_ENDS = r"[ \t]*+(?:[:,(\r\n\u2013\u2014]|- |$|(?:if|when|with|once)\b)"
_REST_OF_ITEM = r"[^\r\n]*+(?:\r?\n[ \t]++(?![-*+] |\d+[.)] )[^\r\n]*+)*+"
# As in "fire approve if it is good, or reject if not".
_IF = r"(?:only )?(?:if|when|once|unless)\b"
_OTHER_CASE = rf"(?:[,;]{_GAP}(?:(?:or|and){_GAP})?|{_GAP}or{_GAP})(?P<else>(?:else|otherwise),?{_GAP})?{_NAME}"
_EVENT_FOLLOWS = rf"{_GAP}event\b"
# After these, a bare word is a name. In "fire done or ask the user" it is a verb.
_NAME_ENDS = (
    rf"[ \t]*+(?:[.,;:!?)/|\r\n]|$)|{_GAP}(?:n?or|with|if|when|once|after|as|depending|based|according(?:ly)?)\b"
)

_SENTENCE_END = r"[.!?;][*_)\"']*\s|\n\s*\n|\n[ \t]*(?:[-*+#|]|\d+[.)])"
_CLAUSE_END = r"[,:(\u2013\u2014]|\s-+\s|\b(?:then|but|so|just|otherwise)\b"
_NO = r"(?:\b(?:not|never|cannot|dont|no|nor|neither|without|avoid|forbidden|instead of|rather than)\b|n['\u2019]t\b)"
_DIRECT_NEGATION = rf"{_NO}(?:, [^,]*,)?(?: (?:ever|yet|just|simply|need|have|try|to))* ?$"
_NEGATED_LIST = rf"^\W*(?:you )?(?:\w+ ?)?{_NO}(?:(?!\bfire\b.*,)[^:])*\bn?or $"
_CONDITION = r"\W*(?:(?:and|or|only) )?(?:if|when|whenever|once|unless|until|after)\b"
_CIRCUMSTANCE = r"\W*(?:(?:and|or|only) )?(?:as|on|upon|in|for|at)\b"
_HOST_FIRES = r"\bhost (?:[^,:]*\b(?:to|will|would|may|might|can|should|must) )?(?:then )?$"
_OMISSION = r"\b(?:forget|fail|hesitate) to $"
_BEFORE_NOUN = r"\b(?:the|an?|on|of|any|no|each|every|its|y?our|friendly|catch) $"
_BEFORE_VERB = (
    r"(?:^\W*|\b(?:and|n?or|to|you|we|they|agent|host|should|must|can|may|might|will|would|could|do|not|cannot"
    r"|never|than|ever|please|now|also|always|else|instead|first|next|later|again|\w+ly) "
    r"|['\u2019](?:t|ll) |[^\w ] ?|[^\x00-\x7f] )$"  # English words tell nothing after another script.
)
# English words that follow *fire* in ordinary prose, or stand where an event could.
_AFTER_FIRE = """
    it them this that these those him her me us you one two both all any either neither each none some another other
    anything nothing something everything anyone someone everyone nobody people staff yourself itself whichever whatever
    up off away back out on in at to for from with without by into over through as and or nor but so then than if when
    once unless until after before whenever while where which what again twice now first next last later soon early late
    often too well here there only just yet also instead not never always event drill alarm safety risk door exit code
    damage hazard season department extinguisher protection insurance
"""
_THINGS_TO_DO = """
    ask wait stop explain say tell report retry repeat continue try fix keep go stay skip investigate revert rerun
    think guess check look leave note warn improve iterate revise rework redo
"""


class Mention(NamedTuple):
    """The X of one *fire X*."""

    name: str
    start: int
    end: int
    negated: bool
    by_host: bool
    verb: str
    """`fire`, `fires` or `firing`."""
    lead_in: str
    """The words of its clause before the verb, in lower case."""
    sentence: str
    may_be_verb: bool
    """This is true of `retry` in "fire done if it works, or retry if not"."""
    stands_alone: bool
    """No article comes before it, and no noun or object after it."""


@cached_by_text
def fired_names(text: str) -> tuple[str, ...]:
    """Returns each word that may be a mention, without reading its sentence."""
    return tuple(text[start:end] for verb in _verbs(text) for start, end, _ in _named(text, verb.end()))


def mentions(text: str) -> Iterator[Mention]:
    for verb in _verbs(text):
        names = list(_named(text, verb.end()))
        if not names:
            continue
        before = re.split(_SENTENCE_END, text[max(verb.start() - _CONTEXT, 0) : verb.start()])[-1]
        words = re.sub(r"\s+", " ", re.sub(r"[*_`>]", "", before.lower()))
        clause = re.split(_CLAUSE_END, words)[-1]
        start, end, _ = names[0]
        if text[start - 1] not in _MARKS and text[start + 1 : end].islower() and _is_noun(verb[0], clause):
            continue
        sentence = before + re.split(_SENTENCE_END, text[verb.start() : verb.start() + _CONTEXT])[0]
        negated = _is_negated(words, clause)
        by_host = re.search(_HOST_FIRES if verb[0] == "fire" else r"\bhost\b", words) is not None
        has_article = re.match(r"\W*(?:the|an?)\s", text[verb.end() : verb.end() + 10]) is not None
        for start, end, may_be_verb in names:
            ends = re.compile(rf"[{_MARKS}_]*+(?:{_NAME_ENDS}|{_ITEM_ENDS})").match(text, end)
            stands_alone = ends is not None and not has_article
            yield Mention(
                text[start:end], start, end, negated, by_host, verb[0], clause, sentence, may_be_verb, stands_alone
            )


def _verbs(text: str) -> Iterator[re.Match[str]]:
    # Only ASCII is lowered, which keeps every offset. Searching for a literal is far quicker than ignoring case.
    lowered = text.encode("ascii", "replace").lower().decode()
    for verb in islice(_FIRE.finditer(lowered), _MOST_VERBS):
        before = text[max(verb.start() - 2, 0) : verb.start()].removesuffix("_")
        if not (before[-1:].isalnum() or before.endswith("-")):
            yield verb


def _named(text: str, at: int) -> Iterator[tuple[int, int, bool]]:
    """Yields each name after a verb that ends here, and whether it may be a verb itself."""
    if text.startswith((":", "*", "_", " one of", " exactly one"), at):
        if heading := re.compile(_HEADS_A_LIST).match(text, at):
            yield from _items(text, heading.end())
            return
        at = one_of.end() if (one_of := re.compile(_ONE_OF).match(text, at)) else at
    end = None
    for start, end in _names(text, at):
        yield start, end, False
    if end and not text.startswith(".", end):
        yield from _other_cases(text, end)


def _items(text: str, at: int) -> Iterator[tuple[int, int, bool]]:
    while item := re.compile(_ITEM).match(text, at):
        if item["name"] and (item["mark"] or re.compile(_ITEM_ENDS).match(text, item.end())):
            yield *_span(item), False
        rest = re.compile(_REST_OF_ITEM).match(text, item.end())
        at = rest.end() if rest else item.end()


def _other_cases(text: str, at: int) -> Iterator[tuple[int, int, bool]]:
    rest = text[at : at + _CONTEXT]
    if not re.match(rf"[{_MARKS}_]*+(?: with [^.,;]*?)?{_GAP}{_IF}", rest):
        return
    end = at + len(re.split(r"[.!?]\s|\n\s*\n|(?i:\bfire\b)", rest)[0])
    for found in re.compile(_OTHER_CASE).finditer(text, at, end + 1):
        has_case = re.compile(rf"(?: with [^.,;]*?)?{_GAP}(?:{_IF}|otherwise\b)").match(text, found.end(), end + 20)
        if has_case or (found["else"] and re.compile(_NAME_ENDS).match(text, found.end())):
            yield *_span(found), not found["mark"] and found["name"].isalpha() and found["name"].islower()


def _names(text: str, at: int) -> Iterator[tuple[int, int]]:
    first = re.compile(_FIRST).match(text, at)
    if not first:
        return
    if first["the"] and not (first["mark"] or first["event"] or re.compile(_EVENT_FOLLOWS).match(text, first.end())):
        return
    if first["event"] and not (first["mark"] or re.compile(_NAME_ENDS).match(text, first.end())):
        return
    yield _span(first)
    listed: list[tuple[int, int]] = []
    last = first
    while (found := re.compile(_NEXT).match(text, last.end())) and (found["comma"] or found["or"] or found["slash"]):
        if found["name"].lower() == "fire":
            return
        # "fire done, or retry if it fails" offers a second thing to do, not a second event.
        is_verb = first["mark"] or (found["comma"] and found["or"] and not listed)
        if not found["mark"] and (is_verb or not re.compile(_NAME_ENDS).match(text, found.end())):
            return
        listed.append(_span(found))
        if found["or"] or found["slash"]:
            yield from listed
            listed.clear()
        last = found


def _span(found: re.Match[str]) -> tuple[int, int]:
    """Finds the name, without the underscores of emphasis or a dash after it."""
    name, start = found["name"].rstrip("-"), found.start("name")
    emphasis = len(name) - len(name.lstrip("_")) if name.endswith("_") and name.strip("_") else 0
    return start + emphasis, start + len(name.rstrip("_") if emphasis else name)


def _is_noun(verb: str, clause: str) -> bool:
    """It is one in *the fire alarm* and in *forest fire risk*."""
    if verb != "firing" and re.search(_BEFORE_NOUN, clause):
        return True
    return verb == "fire" and not (
        re.search(_BEFORE_VERB, clause) or re.match(_CONDITION, clause) or re.match(_CIRCUMSTANCE, clause)
    )


def _is_negated(sentence: str, clause: str) -> bool:
    if re.search(_OMISSION, clause):
        return False
    if re.search(_DIRECT_NEGATION, sentence) or re.search(_NEGATED_LIST, sentence):
        return True
    # In "if it does not build fire broken", the condition is what is negated.
    of_condition = re.match(_CONDITION, clause) and not clause.endswith((" or ", " to "))
    return re.search(_NO, clause) is not None and not of_condition


def is_plain_word(word: str, may_be_verb: bool) -> bool:
    """An adverb, a plural, a number, a placeholder such as `X` and a name with a capital are plain words too."""
    if not word.isalpha():
        return not any(character.isalpha() for character in word)
    is_plural = word.endswith("s") and not word.endswith("ss")
    if (
        len(word) == 1
        or word.istitle()
        or is_plural
        or word.endswith(("ly", "ing"))
        or word.lower() in _AFTER_FIRE.split()
    ):
        return True
    return may_be_verb and word in _THINGS_TO_DO.split()
