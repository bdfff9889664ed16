"""The edits that the servers are timed on. Each makes a text that the server has not seen, and checks the answer."""

from collections.abc import Callable
from itertools import count

from benchmarks.client import Client
from benchmarks.tools import require


class Typist:
    """Works on the prompt and the guard of the state in the middle of the file."""

    def __init__(self, client: Client, text: str) -> None:
        lines = text.splitlines()
        prompts = [number for number, line in enumerate(lines) if "{ text:" in line]
        self.client, self._line, self._serial = client, prompts[len(prompts) // 2], count()
        self._target = next(number for number in range(self._line, len(lines)) if "- target:" in lines[number])

    def valid_edit(self) -> None:
        self._type()
        require(not self.client.diagnostics(), f"{self.client.name} accepts a valid edit")

    def guard_edit(self) -> None:
        """Unlike an edit of prose, it outdates every search and proof."""
        self._type_guard()
        require(not self.client.diagnostics(), f"{self.client.name} accepts a valid guard")

    def misspelt_key(self) -> None:
        self._type(key="txet")
        require("txet" in str(self.client.diagnostics()), f"{self.client.name} knows the format's keys")

    def unclosed_brace(self) -> None:
        self._type(closer="")
        lines = {found["range"]["start"]["line"] for found in self.client.diagnostics()}
        require(lines & {self._line, self._line + 1}, f"{self.client.name} finds an unclosed brace")

    def hover(self) -> None:
        self._type()
        self._hover_on_target()

    def hover_after_guard_edit(self) -> None:
        self._type_guard()
        self._hover_on_target()

    def completion(self) -> None:
        """At the start of a transition's last key."""
        self._type()
        answer = self.client.ask_at("completion", self._target + 3, len("          re"))
        require("reenter" in [item["label"] for item in answer["items"]], f"{self.client.name} completes a key")

    def _hover_on_target(self) -> None:
        """There, ours shows the state's preview and the way to it."""
        answer = self.client.ask_at("hover", self._target, len("        - target: S"))
        require(answer and answer["contents"]["value"], f"{self.client.name} has a hover")

    def _type_guard(self) -> None:
        run = f"pytest -q -k part{next(self._serial)}"
        self.client.replace_line(self._target + 1, f'          guard: {{ type: command, params: {{ run: "{run}" }} }}')

    def _type(self, key: str = "text", closer: str = " }") -> None:
        prompt = f"Do part {next(self._serial)}, then fire done."
        self.client.replace_line(self._line, f'      params: {{ {key}: "{prompt}"{closer}')


Move = Callable[[Typist], None]
MOVES: list[Move] = [
    Typist.valid_edit,
    Typist.misspelt_key,
    Typist.unclosed_brace,
    Typist.completion,
    Typist.hover_after_guard_edit,
    Typist.hover,
]
