"""Cutting a word into the letters and groups of letters that a table lists."""

import re
from collections.abc import Collection

_CLUSTER = re.compile(".[\u0300-\u036f\u3099\u309a]*", re.DOTALL)


class Graphemes:
    """Capitals and accents that no listed grapheme has are disregarded. Text is in NFD."""

    def __init__(self, listed: Collection[str]) -> None:
        self._listed = set(listed)
        self._clusters = {cluster for each in listed for cluster in _CLUSTER.findall(each)}
        self._longest = max((len(_CLUSTER.findall(each)) for each in listed), default=1)

    def split(self, word: str) -> list[str]:
        """Longest match first. A letter that is not listed stands alone, in lower case."""
        clusters = [self._as_listed(cluster) for cluster in _CLUSTER.findall(word)]
        found, start = [], 0
        while start < len(clusters):
            ends = range(min(start + self._longest, len(clusters)), start, -1)
            runs = ((end, "".join(clusters[start:end])) for end in ends)
            forms = ((end, form) for end, run in runs for form in (run, run.lower()))
            alone = start + 1, clusters[start].lower()
            start, grapheme = next((each for each in forms if each[1] in self._listed), alone)
            found.append(grapheme)
        return found

    def _as_listed(self, cluster: str) -> str:
        """With as many of its accents as the table knows: ẹ́ is ẹ if it can be, or else e."""
        shorter = (cluster[:size] for size in range(len(cluster), 0, -1))
        forms = (form for each in shorter for form in (each, each.lower()))
        return next((form for form in forms if form in self._clusters), cluster)
