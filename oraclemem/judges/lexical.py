"""The keyless judge: it looks for the answer's words beside the question's."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache

import snowballstemmer

from oraclemem.core.package import Statement
from oraclemem.judges.protocol import Label, Need

_STEMMER = snowballstemmer.stemmer("english")
_FUNCTION_WORDS = re.compile(
    "an?|the|and|or|of|to|in|on|at|for|with|is|are|was|were|be|been|has|have|had|do|does|did|"
    "i|my|me|he|his|she|her|they|their|it|its|that|this|what|when|where|who|which|how|why|s"
)


@cache
def _stem(word: str) -> str:
    return str(_STEMMER.stemWord(word))


def _terms(text: str) -> set[str]:
    return {_stem(w) for w in re.findall(r"\w+", text.lower()) if not _FUNCTION_WORDS.fullmatch(w)}


class LexicalJudge:
    name = "lexical-0"
    agreement = "Its agreement with reference labels is not measured."

    def label(
        self, needs: Sequence[Need], memories: Sequence[Statement], turns: Sequence[Statement]
    ) -> Iterator[Label]:
        held = [_terms(f"{memory.speaker or ''} {memory.text}") for memory in memories]
        index = defaultdict(list)
        for position, terms in enumerate(held):
            for term in terms:
                index[term].append(position)
        for number, need in enumerate(needs):
            topic, answer = _terms(need.question), _terms(need.answer)
            source = _terms(need.source.text) if need.source else answer
            piece = (answer & source) or source
            for position in sorted({p for term in piece for p in index[term]}):
                share = len(piece & held[position]) / len(piece)
                if share >= 0.6 and len(topic & held[position]) >= len(topic) / 3:
                    coverage = 1.0 if share >= 0.75 else 0.5
                    yield Label(position, number, coverage, f"{share:.0%} of the answer's words")
