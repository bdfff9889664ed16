"""The least that a checker in Python must do: start, and take each of libyaml's events."""

import sys

from yaml._yaml import CParser

for name in sys.argv[1:]:
    with open(name) as file:
        for _ in iter(CParser(file.read()).get_event, None):
            pass
