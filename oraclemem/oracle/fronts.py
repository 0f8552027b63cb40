"""Split a problem into independent components, and find each one's cost/value Pareto front."""

from collections.abc import Iterator
from operator import itemgetter
from typing import NamedTuple

from oraclemem.oracle.effort import Effort, Exhausted
from oraclemem.oracle.problem import Group, Item, Problem

Point = tuple[int, int, int]
"""A cost, a value, and a bit for each item of the component that is taken."""

_COUNT_BITS = 24
_COUNT_MASK = (1 << _COUNT_BITS) - 1
_SHARE_BITS = 20
_SHARE_MASK = (1 << _SHARE_BITS) - 1


class Front(NamedTuple):
    items: list[Item]
    points: list[Point]
    """From the empty store upwards; cost and value both rise."""


def fronts(problem: Problem, spendable: int, effort: Effort, width: int) -> list[Front]:
    """One front per component.

    Raises:
        Exhausted: if the effort is spent, or a component needs over `width` states at once.
    """
    return [
        _choice(groups[0][1], spendable)
        if len(groups) == 1 and groups[0][0] == 1
        else _sweep(groups, problem, spendable, effort, width)
        for groups in _components(problem)
    ]


def _components(problem: Problem) -> list[list[Group]]:
    """Groups linked by contested units, the largest first, since it is the likeliest to fail."""
    groups = problem.groups
    units_of = [[unit for item in items for unit in item.cover] for _, items in groups]
    holders: dict[str, list[int]] = {unit: [] for unit in problem.needs}
    for index, units in enumerate(units_of):
        for unit in units:
            holders[unit].append(index)
    components, seen = [], set()
    for first, units in enumerate(units_of):
        if not units:
            components.append([groups[first]])
        elif first not in seen:
            seen.add(first)
            members, opened = [first], {}
            for index in members:
                for unit in units_of[index]:
                    if unit in holders:
                        opened[unit] = holders.pop(unit)
                # Finishing the unit that is nearest its end keeps few units open at once.
                while opened and index == members[-1]:
                    nearest = next(iter(opened))
                    if len(members) > 6 and 1 < len(opened) < 32:
                        nearest = min(opened, key=lambda unit: len(set(opened[unit]) - seen))
                    for other in opened.pop(nearest):
                        if other not in seen:
                            seen.add(other)
                            members.append(other)
            components.append([groups[index] for index in members])
    components.sort(key=len, reverse=True)
    return components


def _choice(items: list[Item], spendable: int) -> Front:
    """The front of a lone group from which one item may be taken."""
    points = [(0, 0, 0)]
    if len(items) > 1:
        items = sorted(items, key=itemgetter(1))
    for index, (_, cost, gain, _) in enumerate(items):
        if gain > points[-1][1] and cost <= spendable:
            if cost == points[-1][0]:
                points.pop()
            points.append((cost, gain, 1 << index))
    return Front(items, points)


def _sweep(
    groups: list[Group], problem: Problem, spendable: int, effort: Effort, width: int
) -> Front:
    """Decide one group after another, with a front for each state of the units still open.

    A state is one integer: how many items of the current group are taken, and a field for each
    open unit. A point is one integer too: its cost, then the value that it lacks, then its items.
    So taking an item is one addition, and sorting puts the better of two points first.
    """
    weights, needs = problem.weights, problem.needs
    items = [item for _, members in groups for item in members]
    last = {unit: index for index, item in enumerate(items) for unit in item.cover}
    ceiling = sum([item.gain for item in items]) + sum([weights[u] * needs[u] for u in last])
    value_shift = len(items)
    cost_shift = value_shift + ceiling.bit_length()
    lack_mask = (1 << cost_shift) - (1 << value_shift)
    too_costly = (spendable + 1) << cost_shift

    fields: dict[str, int] = {}
    spare_fields: list[int] = []
    table = {0: [ceiling << value_shift]}
    index = 0
    for options, room, ends_group in _stages(groups):
        moves, keep, closed = [], ~_COUNT_MASK if ends_group else -1, []
        for _, cost, gain, cover in options:
            cells = []
            for unit, share in cover.items():
                if unit not in fields:
                    fresh = _COUNT_BITS + len(fields) * _SHARE_BITS
                    fields[unit] = spare_fields.pop() if spare_fields else fresh
                cells.append((fields[unit], share, needs[unit], weights[unit]))
                if last[unit] == index:
                    keep &= ~(_SHARE_MASK << fields[unit])
                    closed.append(unit)
            moves.append(((cost << cost_shift) + (1 << index), gain, cells))
            index += 1
        for unit in closed:
            spare_fields.append(fields.pop(unit))
        length = 1 + value_shift // 512 + len(fields) // 8  # Longer integers are more work.
        effort.spend(sum(map(len, table.values())) * (1 + len(moves)) * length)

        before, table, mixed = table, {}, set()
        for state, points in before.items():
            if state & _COUNT_MASK < room:
                for step, added, cells in moves:
                    key = state + 1
                    for field, share, need, weight in cells:
                        missing = need - (state >> field & _SHARE_MASK)
                        if share < missing:
                            missing = share
                        key += missing << field
                        added += missing * weight
                    if not added:
                        continue
                    move = step - (added << value_shift)
                    if points[0] + move < too_costly:
                        if (key := key & keep) in table:
                            mixed.add(key)
                            target = table[key]
                        else:
                            table[key] = target = []
                        for point in points:
                            if (point := point + move) < too_costly:
                                target.append(point)
            if (key := state & keep) in table:
                table[key] += points
                mixed.add(key)
            else:
                table[key] = points
        if len(table) > width:
            raise Exhausted
        for key in mixed:
            points, least = table[key], lack_mask + 1
            points.sort()
            table[key] = kept = []
            for point in points:
                if (lack := point & lack_mask) < least:
                    least = lack
                    kept.append(point)
    item_mask = (1 << value_shift) - 1
    return Front(
        items,
        [
            (point >> cost_shift, ceiling - ((point & lack_mask) >> value_shift), point & item_mask)
            for point in table[0]
        ],
    )


def _stages(groups: list[Group]) -> Iterator[tuple[list[Item], int, bool]]:
    """Items of which one may be taken at a time, their group's room, and whether it ends there."""
    for room, items in groups:
        if room == 1:
            yield items, room, True
        else:
            for item in items:
                yield [item], room, item is items[-1]
