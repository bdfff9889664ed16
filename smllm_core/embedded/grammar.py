"""A script's tree: lists, pipelines and compound commands, as POSIX `sh` reads them."""

from collections.abc import Iterator
from typing import NamedTuple

from smllm_core.embedded.script import Call, Operator, Script, Token, Word

_DEEPEST = 40
_CLOSERS = frozenset(("then", "elif", "else", "fi", "do", "done", "esac", "}", ")", ";;"))
_OPENERS = {"if": "fi", "while": "done", "until": "done", "for": "done", "case": "esac", "{": "}", "(": ")"}


class Compound(NamedTuple):
    """`conditions` are those of `if`, `elif`, `while` and `until`. A `case` has its subject and patterns in `words`."""

    keyword: str
    conditions: list["Commands"]
    bodies: list["Commands"]
    words: list[Word]


class Pipeline(NamedTuple):
    """`joint` is the `&&` or `||` before it."""

    stages: list[Call | Compound]
    negated: bool
    joint: Token | None
    start: int
    end: int

    @property
    def follows_failure(self) -> bool:
        return self.joint is not None and self.joint.head == "||"

    @property
    def call(self) -> Call | None:
        """Returns the simple command, when the pipeline is nothing more."""
        return stage if len(self.stages) == 1 and isinstance(stage := self.stages[0], Call) else None


class Chain(NamedTuple):
    """Pipelines joined by `&&` and `||`, and the `;`, `&` or end of a line after them."""

    pipelines: list[Pipeline]
    ending: Token | None

    @property
    def in_background(self) -> bool:
        return self.ending is not None and self.ending.head == "&"


Commands = list[Chain]


class Misparse(Exception):
    """`lacks` is what is missing after the token: a keyword, or `command`. Without it, the token itself is amiss."""

    def __init__(self, token: Token, lacks: str = "", instead: Token | None = None) -> None:
        self.token, self.lacks, self.instead = token, lacks, instead


class _CannotFollow(Exception):
    pass


class Tree(NamedTuple):
    """It has no commands when there is a fault, or when the script cannot be followed."""

    commands: Commands
    fault: Misparse | None = None


def tree_of(script: Script) -> Tree:
    return script.derived(_parse)


def _parse(script: Script) -> Tree:
    if script.unclosed or not script.regions:
        return Tree([])
    try:
        # The shell reads a backtick's script more loosely, and that of `sh -c` only when it runs.
        parsed = [_Parser(region.tokens).whole() for region in script.regions if region.kind in ("top", "$(")]
    except Misparse as fault:
        return Tree([], fault.with_traceback(None))
    except _CannotFollow:
        return Tree([])
    return Tree(parsed[0])


def pipelines_in(commands: Commands) -> Iterator[Pipeline]:
    """Yields them at any depth."""
    for chain in commands:
        for pipeline in chain.pipelines:
            yield pipeline
            for stage in pipeline.stages:
                for inner in (*stage.conditions, *stage.bodies) if isinstance(stage, Compound) else ():
                    yield from pipelines_in(inner)


def stages_in(commands: Commands) -> Iterator[Call | Compound]:
    return (stage for pipeline in pipelines_in(commands) for stage in pipeline.stages)


class _Parser:
    def __init__(self, tokens: list[Token]) -> None:
        self._tokens, self._at, self._depth = tokens, 0, 0
        self._next = tokens[0] if tokens else None

    def whole(self) -> Commands:
        commands = self._commands()
        if token := self._next:
            raise Misparse(token)
        return commands

    def _advance(self) -> None:
        self._at += 1
        self._next = self._tokens[self._at] if self._at < len(self._tokens) else None

    def _take(self, *heads: str) -> Token | None:
        if (token := self._next) and token.head in heads:
            self._advance()
            return token
        return None

    def _take_word(self) -> Word | None:
        if isinstance(word := self._next, Word):
            self._advance()
            return word
        return None

    def _skip_lines(self) -> None:
        while self._take("\n"):
            pass

    def _expect(self, head: str, opener: Token) -> Token:
        if not (token := self._take(head)):
            raise Misparse(opener, head, self._next)
        return token

    def _commands(self) -> Commands:
        chains: Commands = []
        self._skip_lines()
        while (token := self._next) and token.head not in _CLOSERS:
            pipelines = [self._pipeline(None)]
            while joint := self._take("&&", "||"):
                self._skip_lines()
                pipelines.append(self._pipeline(joint))
            chains.append(Chain(pipelines, self._take(";", "&", "\n")))
            if not chains[-1].ending:
                break
            self._skip_lines()
        return chains

    def _body(self, keyword: Token) -> Commands:
        if not (commands := self._commands()):
            raise Misparse(keyword, "command")
        return commands

    def _pipeline(self, joint: Token | None) -> Pipeline:
        first, negation = self._at, self._take("!")
        stages = [self._stage(negation or joint)]
        while pipe := self._take("|"):
            self._skip_lines()
            stages.append(self._stage(pipe))
        return Pipeline(stages, bool(negation), joint, self._tokens[first].start, self._tokens[self._at - 1].end)

    def _stage(self, after: Token | None) -> Call | Compound:
        token = self._next
        if not token or token.head in _CLOSERS or not (token.head == "(" or _starts_call(token)):
            if after:
                raise Misparse(after, "command")
            assert token
            raise Misparse(token)
        if token.head not in _OPENERS:
            return self._call()
        self._advance()
        self._depth += 1
        if self._depth > _DEEPEST:
            raise _CannotFollow
        compound = Compound(token.head, [], [], [])
        {"if": self._if, "for": self._for, "case": self._case}.get(token.head, self._block)(compound, token)
        self._expect(_OPENERS[token.head], token)
        self._depth -= 1
        while self._redirection():
            pass
        return compound

    def _call(self) -> Call | Compound:
        words = list(iter(self._take_word, None))
        while self._redirection():
            words += iter(self._take_word, None)
        if len(words) == 1 and (opening := self._take("(")):
            return self._function(words, opening)
        return Call(words)

    def _function(self, name: list[Word], opening: Token) -> Compound:
        if not (closing := self._take(")")):
            raise Misparse(opening)
        self._skip_lines()
        if (body := self._next) and body.head not in _OPENERS and _starts_call(body):
            raise _CannotFollow  # Shells differ on a body without braces.
        self._stage(closing)
        return Compound("function", [], [], name)

    def _redirection(self) -> bool:
        if not isinstance(token := self._next, Operator) or token.head[0] not in "<>":
            return False
        self._advance()
        if not self._take_word():
            raise Misparse(token, "file")
        return True

    def _block(self, compound: Compound, opener: Token) -> None:
        if opener.head in ("while", "until"):
            compound.conditions.append(self._body(opener))
            opener = self._expect("do", opener)
        compound.bodies.append(self._body(opener))

    def _if(self, compound: Compound, opener: Token) -> None:
        keyword: Token | None = opener
        while keyword:
            compound.conditions.append(self._body(keyword))
            compound.bodies.append(self._body(self._expect("then", keyword)))
            keyword = self._take("elif")
        if keyword := self._take("else"):
            compound.bodies.append(self._body(keyword))

    def _for(self, compound: Compound, opener: Token) -> None:
        if not (variable := self._take_word()) or not variable.head.isidentifier():
            raise Misparse(opener, "name")
        self._skip_lines()
        if self._take("in"):
            compound.words.extend(iter(self._take_word, None))
        self._take(";")
        self._skip_lines()
        compound.bodies.append(self._body(self._expect("do", opener)))

    def _case(self, compound: Compound, opener: Token) -> None:
        compound.words.extend(filter(None, [self._take_word()]))
        self._skip_lines()
        self._expect("in", opener)
        self._skip_lines()
        while (token := self._next) and token.head != "esac":
            self._take("(")
            compound.words.append(self._pattern(token))
            while bar := self._take("|"):
                compound.words.append(self._pattern(bar))
            self._expect(")", compound.words[-1])
            compound.bodies.append(self._commands())
            if not self._take(";;"):
                break
            self._skip_lines()

    def _pattern(self, after: Token) -> Word:
        if not (word := self._take_word()):
            raise Misparse(self._next or after)
        return word


def _starts_call(token: Token) -> bool:
    return isinstance(token, Word) or token.head[0] in "<>"
