"""How much is known of a figure that rests on several optima."""

_STRONGEST_FIRST = ("proved", "optimal", "bounded")


def weakest(*statuses: str) -> str:
    return max(statuses, key=_STRONGEST_FIRST.index)
