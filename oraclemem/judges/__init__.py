"""Coverage judges: how much of what a question needs can be recovered from a memory?"""

from collections.abc import Callable

from oraclemem.core.errors import look_up
from oraclemem.judges.lexical import LexicalJudge
from oraclemem.judges.protocol import Judge, Label, Need

__all__ = ["DEFAULT_JUDGE", "JUDGES", "Judge", "Label", "Need", "get_judge"]

DEFAULT_JUDGE = "lexical"

JUDGES: dict[str, Callable[[], Judge]] = {"lexical": LexicalJudge}


def get_judge(name: str = DEFAULT_JUDGE) -> Judge:
    return look_up(JUDGES, name, "judge")()
