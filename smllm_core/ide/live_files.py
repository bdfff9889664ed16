"""Files that change. The result of each query is cached until one of its inputs changes."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import cast

from smllm_core.syntax.source import Source
from smllm_core.system.files import INPUTS, NOT_KNOWN, Excerpt, Files, Query, S, T, real_path, text_at


class LiveFiles(Files):
    is_live = True

    def __init__(self) -> None:
        super().__init__()
        self._active: list[Query] = []
        self._dependencies: dict[Query, set[Query]] = {}
        self._dependents: dict[Query, set[Query]] = {}
        self._untracked: set[Query] = set()
        """These inputs were read by a request outside any query, as when a path is completed."""
        self._new_paths: set[Path] = set()
        self._excerpts: dict[Query, set[Excerpt]] = {}
        """Those whose results are carried over, by their function and their file."""

    def derived(self, make: Callable[[S, Files], T], subject: S) -> T:
        query: Query = make, subject
        if self._active:
            self._dependencies[self._active[-1]].add(query)
            self._dependents.setdefault(query, set()).add(self._active[-1])
        elif make in INPUTS or make is real_path:
            self._untracked.add(query)
        found = self._known.get(query, NOT_KNOWN)
        return cast(T, self._compute(query) if found is NOT_KNOWN else found)

    def carried_over(self, make: Callable[[Excerpt, Files], T], excerpt: Excerpt) -> T:
        """It forgets the results for the file's other versions, once nothing depends on them."""
        excerpts = self._excerpts.setdefault((make, excerpt.path), set())
        for unused in [other for other in excerpts - {excerpt} if not self._dependents.get((make, other))]:
            excerpts.remove(unused)
            self._forget((make, unused))
        excerpts.add(excerpt)
        return self.derived(make, excerpt)

    @contextmanager
    def tracking(self, query: Query) -> Iterator[None]:
        """The query depends on every query that runs in the block."""
        self._dependencies.setdefault(query, set())
        self._active.append(query)
        try:
            yield
        finally:
            self._active.pop()

    def is_cached(self, query: Query) -> bool:
        return query in self._known

    def record_failure(self, query: Query) -> None:
        """Caches None for a query that raised, until one of its inputs changes."""
        self._known[query] = None

    def look_again(self, below: Iterable[Query] | None = None) -> None:
        """Reads the inputs of these queries anew, or of all, and forgets what depends on one that has changed."""
        queries = self._known if below is None else self._with_dependencies([*below, *self._untracked])
        self._untracked = set()
        for query in [each for each in queries if each[0] in INPUTS and each in self._known]:
            read, path = query
            if not self._dependents.get(query) or _content(read(path, self)) != _content(self._known[query]):
                self._forget(query)

    def keep_only(self, queries: Iterable[Query]) -> None:
        for query in self._dependencies.keys() - self._with_dependencies(queries):
            self._forget(query)

    def sources_of(self, queries: Iterable[Query]) -> list[Source]:
        """Gives the texts that these queries' results depend on."""
        results = (self._known.get(each) for each in self._with_dependencies(queries) if each[0] is text_at)
        return [result for result in results if isinstance(result, Source)]

    @property
    def seen(self) -> set[Path]:
        return {path for query in self._known for path in self._paths(query)}

    def take_new_paths(self) -> set[Path]:
        """Gives the paths that were read since the last call."""
        paths, self._new_paths = self._new_paths, set()
        return paths

    def _compute(self, query: Query) -> object:
        make, subject = query
        with self.tracking(query):
            found = self._known[query] = make(subject, self)
        self._new_paths.update(self._paths(query))
        return found

    def _paths(self, query: Query) -> list[Path]:
        read, path = query
        ends = [path, self._known[query]] if read is real_path else [path] if read in INPUTS else []
        return [end for end in ends if isinstance(end, Path) and end.is_absolute()]

    def _with_dependencies(self, queries: Iterable[Query]) -> set[Query]:
        found, pending = set(), list(queries)
        while pending:
            if (query := pending.pop()) not in found:
                found.add(query)
                pending += self._dependencies.get(query, ())
        return found

    def _forget(self, outdated: Query) -> None:
        pending = [outdated]
        while pending:
            self._known.pop(query := pending.pop(), None)
            pending += self._dependents.pop(query, ())
            for dependency in self._dependencies.pop(query, ()):
                self._dependents.get(dependency, set()).discard(query)


def _content(result: object) -> object:
    return (result.bom, result.text) if isinstance(result, Source) else result
