"""A scanner for `sh` scripts. It finds tokens, comments, here-documents and expansions; `grammar` makes the tree."""

import re
from functools import lru_cache
from typing import Literal

from smllm_core.embedded.script import Call, Expansion, Opener, Operator, Region, Script, Word

_DEEPEST_REGION = 8
_SHORT_SCRIPT = 1000
_LONGEST_SCRIPT = 2**20
_CLOSERS = {"$(": ")", "${": "}", '"': '"'}

_DOLLAR = r"\$(?:\(\(?|\{|[A-Za-z_][A-Za-z0-9_]*|\$)?"
_IN_TEXT = re.compile(rf"""\\.?|{_DOLLAR}|[^\\$`"'(){{}}]+|.""", re.S)
_PLAIN = r"""[^\\$`"'()<>;&| \t\n]++"""
_IN_CODE = re.compile(
    rf"(?!#)(?P<word>{_PLAIN})[ \t]++|\\.?|{_DOLLAR}|<<[-<]?|[<>][&|>]?|&&|\|\||;;|[ \t]+|{_PLAIN}|.", re.S
)
_BRACED = re.compile(r"(#?)([A-Za-z_][A-Za-z0-9_]*|[0-9]+|[@*?$!#-]|)(:?[-=?+]|[#%]|)")
_QUOTE_ENDS = {
    "'": re.compile(r"[^']*+'"),
    "$'": re.compile(r"(?:[^'\\]|\\.)*+'", re.S),
    "`": re.compile(r"(?:[^`\\]|\\.)*+`", re.S),
}
_OPENING = re.compile(r"(?<=[ =]).[\w$]")
_CLOSING = re.compile(r'(?<=\w)"(?!\S)')
_APOSTROPHE = re.compile(r"(?<=[a-z])'(?:s|t|d|m|re|ve|ll)\b")
_LINE = re.compile(r"(\t*)(.*)\n?")
# Words after which a command starts.
_LEAD_INS = frozenset(("!", "{", "if", "then", "elif", "else", "while", "until", "do", "time"))


def scan(text: str) -> Script:
    """Nothing is found in a script that is too long for any system to run."""
    if len(text) > _LONGEST_SCRIPT:
        return Script(text)
    return _scan_short(text) if len(text) <= _SHORT_SCRIPT else _scan_long(text)


def _scan(text: str) -> Script:
    script = Script(text)
    script.unclosed = _Scanner(script, 0, len(text), 0).run(_Code("top"))
    for call in list(script.calls) if "'" in text else ():
        for word in call.code:
            if text.startswith("'", word.start) and text.find("'", word.start + 1) == word.end - 1:
                _scan_inner(script, word, is_foreign=call.program not in ("sh", "/bin/sh", "eval"))
    script.expansions.sort(key=lambda expansion: expansion.start)
    return script


def _scan_inner(script: Script, word: Word, is_foreign: bool) -> None:
    regions, expansions, braces = len(script.regions), len(script.expansions), len(script.braces)
    _Scanner(script, word.start + 1, word.end - 1, 0).run(_Code("sh"))
    kind: Literal["sh", "other shell"] = "other shell" if is_foreign else "sh"
    script.regions[regions:] = [Region(region.tokens, kind) for region in script.regions[regions:]]
    for expansion in (*script.expansions[expansions:], *script.braces[braces:]):
        expansion.is_foreign = is_foreign


# A result takes a hundred times the memory of its text.
_scan_short, _scan_long = lru_cache(maxsize=1024)(_scan), lru_cache(maxsize=1)(_scan)


class _Code:
    """Commands: a whole region, or what a `$(` holds."""

    def __init__(self, kind: Literal["top", "$(", "`", "sh"], opener: Opener | None = None) -> None:
        self.region, self.opener = Region([], kind), opener
        self.words: list[Word] = []
        self.word: Word | None = None
        self.redirection = ""
        self.groups: list[str] = []
        """Each open `(` and `case`: either has a `)` that does not close the `$(`."""
        self.here_documents: list[tuple[str, str]] = []


class _Text:
    """The inside of a `"`, a `${` or a `$((`, or the body of a here-document."""

    def __init__(
        self,
        opener: Opener | None,
        word: Word | None,
        quoted: bool,
        apostrophes_quote: bool = False,
        expansion: Expansion | None = None,
        parentheses: int = 0,
    ) -> None:
        self.opener, self.word, self.quoted = opener, word, quoted
        self.apostrophes_quote, self.expansion, self.parentheses = apostrophes_quote, expansion, parentheses


class _Scanner:
    """Scans one region. Backticks and here-documents end whatever they hold, so each is a region of its own."""

    def __init__(self, script: Script, start: int, end: int, depth: int) -> None:
        self.script, self.text, self.at, self.end, self.depth = script, script.text, start, end, depth
        self.stack: list[_Code | _Text] = []
        self.unclosed: Opener | None = None
        self.suspect: Opener | None = None
        """The first opener that looks wrongly paired. If something stays open at the end, this is the likely cause."""

    def run(self, outermost: _Code | _Text) -> Opener | None:
        self._push(outermost)
        while True:
            frame = self.stack[-1]
            found = (_IN_CODE if isinstance(frame, _Code) else _IN_TEXT).match(self.text, self.at, self.end)
            if not found:
                break
            self.at = found.end()
            if isinstance(frame, _Text):
                self._in_text(frame, found[0], found.start())
            elif found["word"]:
                frame.word = frame.word or Word(self.text, found.start())
                self._end_word(frame, found.end("word"))
            else:
                self._in_code(frame, found[0], found.start())
        if isinstance(outermost, _Code):
            self._end_word(outermost, self.end)
            self._end_call(outermost)
        unclosed = self.unclosed or self.stack[-1].opener
        return unclosed and (self.suspect or unclosed)

    def _push(self, frame: _Code | _Text) -> None:
        self.stack.append(frame)
        if isinstance(frame, _Code):
            self.script.regions.append(frame.region)

    def _in_code(self, code: _Code, token: str, start: int) -> None:
        if token[0] in " \t":
            self._end_word(code, start)
        elif token[0] in "\n;&|()<>":
            self._end_word(code, start)
            self._operator(code, token)
            if self.stack[-1] is code:
                code.region.tokens.append(Operator(token, start, start + len(token)))
        elif token[0] == "#" and not code.word:
            self.script.comments.append(start)
            line_end = self.text.find("\n", start, self.end)
            self.at = self.end if line_end < 0 else line_end
        elif token != "\\\n":
            code.word = code.word or Word(self.text, start)
            if token == "'" or (token == "$" and self.text.startswith("'", self.at, self.end)):
                self._skip_quote(Opener("'" if token == "'" else "$'", start))
            else:
                self._open(token, start, code.word, quoted=False)

    def _in_text(self, text: _Text, token: str, start: int) -> None:
        if text.parentheses and token in "()":
            text.parentheses += 1 if token == "(" else -1
            if not text.parentheses:
                self.stack.pop()
        elif text.opener and token == _CLOSERS[text.opener.text]:
            self.stack.pop()
            if token == '"' and _OPENING.match(self.text, start):
                self.suspect = self.suspect or text.opener
            if text.expansion:
                text.expansion.closed_at = self.at
        elif token == "'" and text.apostrophes_quote:
            self._skip_quote(Opener(token, start))
        elif token != '"' or (text.opener and not text.parentheses):
            self._open(token, start, text.word, text.quoted)

    def _open(self, token: str, start: int, word: Word | None, quoted: bool) -> None:
        if token == '"':
            around = self.stack[-2] if len(self.stack) > 1 else None
            if isinstance(around, _Text) and around.quoted and _CLOSING.match(self.text, start):
                self.suspect = self.suspect or self.stack[-1].opener  # as in `"$(date"`
            self.stack.append(_Text(Opener(token, start), word, quoted=True))
        elif token == "$(":
            self._push(_Code("$(", Opener(token, start)))
        elif token == "$((":
            self.stack.append(_Text(Opener("$(", start), None, quoted=True, parentheses=2))
        elif token == "${":
            self._open_brace(start, word, quoted)
        elif token == "`":
            if self._skip_quote(Opener(token, start)):
                # In here a backslash may or may not escape a quote, so nothing is sure of quoting after one.
                escapes = self.text.find("\\", start, self.at) >= 0
                braces = len(self.script.braces)
                unclosed = self._region(
                    start + 1, self.at - 1, _Text(None, None, quoted=True) if escapes else _Code("`")
                )
                if escapes:
                    del self.script.braces[braces:]
                else:
                    self.unclosed = self.unclosed or unclosed
        elif token[0] == "$" and token not in ("$", "$$"):
            self._add(Expansion(token[1:], start + 1, start, self.at, quoted), word)

    def _open_brace(self, start: int, word: Word | None, quoted: bool) -> None:
        found = _BRACED.match(self.text, self.at, self.end)
        assert found
        prefix, name, operator = found.groups()
        self.at = found.end()
        expansion = Expansion(name, found.start(2), start, self.at, quoted, "length" if prefix else operator[-1:])
        self.script.braces.append(expansion)
        if name.isidentifier():
            self._add(expansion, word)
        if (
            name.isidentifier()
            and not operator
            and not self.text.startswith(("}", ":", "/", "[", "^", ",", "@"), self.at, self.end)
        ):
            self.suspect = self.suspect or Opener("${", start)
        pattern = operator in ("#", "%")
        # A pattern and an error message do not end up in the word.
        inner = None if pattern or operator.endswith("?") else word
        self.stack.append(_Text(Opener("${", start), inner, quoted and not pattern, pattern or not quoted, expansion))

    def _add(self, expansion: Expansion, word: Word | None) -> None:
        self.script.expansions.append(expansion)
        if word:
            word.expansions.append(expansion)

    def _skip_quote(self, opener: Opener) -> bool:
        found = _QUOTE_ENDS[opener.text].match(self.text, opener.start + len(opener.text), self.end)
        self.at = found.end() if found else self.end
        self.unclosed = self.unclosed or (None if found else opener)
        if _APOSTROPHE.match(self.text, opener.start) or (found and _OPENING.match(self.text, self.at - 1)):
            self.suspect = self.suspect or opener
        return found is not None

    def _region(self, start: int, end: int, outermost: _Code | _Text) -> Opener | None:
        if self.depth == _DEEPEST_REGION:
            return None
        return _Scanner(self.script, start, end, self.depth + 1).run(outermost)

    def _operator(self, code: _Code, token: str) -> None:
        if token[0] in "<>":
            code.redirection = token
        elif not _in_double_brackets(code.words):
            self._end_call(code)
            if token == "\n":
                self._read_here_documents(code)
            elif token == "(":
                code.groups.append(token)
            elif token == ")" and code.groups[-1:] == ["("]:
                code.groups.pop()
            elif token == ")" and code.opener and not code.groups:
                self.stack.pop()

    def _end_word(self, code: _Code, end: int) -> None:
        word, code.word = code.word, None
        if word is None:
            return
        word.end_at(end)
        redirection, code.redirection = code.redirection, ""
        if not redirection and self.text.startswith(("<", ">"), end) and word.head.isdigit():
            return
        code.region.tokens.append(word)
        if redirection in ("<<", "<<-"):
            code.here_documents.append((redirection, word.head))
        elif not redirection and (code.words or word.head not in _LEAD_INS):
            code.words.append(word)
            if len(code.words) == 3 and code.words[0].head == "case" and word.head == "in":
                code.groups.append("case")
                self._end_call(code)
            elif len(code.words) == 1 and word.head == "esac" and code.groups[-1:] == ["case"]:
                code.groups.pop()

    def _end_call(self, code: _Code) -> None:
        if code.words:
            self.script.calls.append(Call(code.words))
        code.words, code.redirection = [], ""

    def _read_here_documents(self, code: _Code) -> None:
        for redirection, written in code.here_documents:
            delimiter = re.sub(r"""["'\\]""", "", written)
            start, end = self.at, self.end
            for line in _LINE.finditer(self.text, start, end):
                self.at = line.end()
                if line[2] == delimiter and (redirection == "<<-" or not line[1]):
                    end = line.start()
                    break
            if delimiter == written:
                unclosed = self._region(start, end, _Text(None, None, quoted=True))
                self.unclosed = self.unclosed or unclosed
        code.here_documents = []


def _in_double_brackets(words: list[Word]) -> bool:
    return bool(words) and words[0].head == "[[" and words[-1].head != "]]"
