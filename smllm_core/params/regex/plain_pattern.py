"""Patterns so plain that they are known to be valid without the engine, whose import would double a short run."""

import re

# Each level of nesting takes a character, so this also keeps a pattern under the engine's 250 levels.
_LONGEST = 200
# The engine refuses a pattern that compiles to over 10 MiB, as about 200 `\w` or 10,000 `.` do. Stay under half.
_BUDGET = 4000
_UNICODE_CLASS_COST = 40

_ESCAPE = r"\\[dwsDWSnrt.^$*+?()\[\]{}|\\/-]"
_RANGE = r"[a-z]-[a-z]|[A-Z]-[A-Z]|[0-9]-[0-9]"
_CLASS = rf"\[\^?+(?:{_RANGE}|{_ESCAPE}|[\w .,:;/@#%=+*?!$|(){{}}<>'\"])++-?\]"
_TOKEN = rf"""(?ax)
    (?P<open> \( (?:\?:)? ) | (?P<close> \) [*+?]? ) | [|^$]
  | (?P<atom> {_ESCAPE} | {_CLASS} | (?![\\^$*+?()\[\]{{}}|])[ -~] )
    (?: [*+?]\?? | \{{ (?P<least>\d{{1,4}}) (?: , (?P<most>\d{{1,4}})? )? \}} )?
"""


def is_plain(pattern: str) -> bool:
    """True only for a valid pattern: ASCII literals, simple classes and groups, with no count on a group."""
    if len(pattern) > _LONGEST:
        return False
    at = depth = cost = 0
    for token in re.finditer(_TOKEN, pattern):
        depth += bool(token["open"]) - bool(token["close"])
        atom, least = token["atom"] or "", int(token["least"] or 0)
        most = int(token["most"] or least)
        backwards = atom.startswith("[") and any(span[0] > span[2] for span in re.findall(_RANGE, atom))
        if token.start() != at or depth < 0 or most < least or backwards:
            return False
        cost += max(most, 1) * (_UNICODE_CLASS_COST if re.search(r"\\[dwsDWS]", atom) else len(atom))
        at = token.end()
    return at == len(pattern) and depth == 0 and cost <= _BUDGET
