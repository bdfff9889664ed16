"""English words that follow *fire* in ordinary prose, or stand where an event could."""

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
AFTER_FIRE, THINGS_TO_DO = frozenset(_AFTER_FIRE.split()), frozenset(_THINGS_TO_DO.split())


def is_plain_word(word: str, may_be_verb: bool) -> bool:
    """Also an adverb, a plural, a number, a placeholder such as `X`, or a name with a capital."""
    if not word.isalpha():
        return not any(character.isalpha() for character in word)
    is_plural = word.endswith("s") and not word.endswith("ss")
    if len(word) == 1 or word.istitle() or is_plural or word.endswith(("ly", "ing")) or word.lower() in AFTER_FIRE:
        return True
    return may_be_verb and word in THINGS_TO_DO
