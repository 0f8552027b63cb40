"""Split a problem into independent components, and find each one's cost/value Pareto front."""

from typing import NamedTuple

from oraclemem.oracle.effort import Effort, Exhausted
from oraclemem.oracle.problem import Group, Item, Problem

Point = tuple[int, int, int]
"""A cost, a value, and a bit for each item of the component that is taken."""

_SHARE_BITS = 20
_SHARE_MASK = (1 << _SHARE_BITS) - 1


class Front(NamedTuple):
    items: list[Item]
    points: list[Point]
    """From the empty store upwards; cost and value both rise."""

    def chosen(self, point: int) -> list[Item]:
        bits = self.points[point][2]
        return [item for index, item in enumerate(self.items) if bits >> index & 1]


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
                    if 1 < len(opened) < 32:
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
        items = sorted(items, key=lambda item: (item.cost, -item.gain))
    for index, (_, cost, gain, _) in enumerate(items):
        if gain > points[-1][1] and cost <= spendable:
            points.append((cost, gain, 1 << index))
    return Front(items, points)


def _sweep(
    groups: list[Group], problem: Problem, spendable: int, effort: Effort, width: int
) -> Front:
    """Decide one group after another, with a front for each state of the units still open.

    A state is one integer with a field for each open unit. A point is one integer too: its cost,
    then the value that it lacks, then its items. So adding an item is one addition, and sorting
    puts the better of two points first.
    """
    weights, needs = problem.weights, problem.needs
    items = [item for _, members in groups for item in members]
    last = {unit: index for index, item in enumerate(items) for unit in item.cover}
    ceiling = sum(item.gain for item in items) + sum(weights[u] * needs[u] for u in last)
    value_shift = len(items)
    cost_shift = value_shift + ceiling.bit_length()
    lack_mask = (1 << cost_shift) - (1 << value_shift)
    too_costly = (spendable + 1) << cost_shift

    fields: dict[str, int] = {}
    spare_fields: list[int] = []
    table = {0: [ceiling << value_shift]}
    index = 0
    for room, members in groups:
        layers = [table]  # By how many items of this group are taken.
        closing = []
        for _, cost, gain, cover in members:
            cells = []
            for unit, share in cover.items():
                if unit not in fields:
                    fields[unit] = spare_fields.pop() if spare_fields else len(fields) * _SHARE_BITS
                cells.append((fields[unit], share, needs[unit], weights[unit]))
                if last[unit] == index:
                    closing.append(unit)
            if len(layers) <= room:
                layers.append({})
            step = (cost << cost_shift) + (1 << index)
            for count in range(len(layers) - 2, -1, -1):
                target, work = layers[count + 1], 0
                for state, points in layers[count].items():
                    added = gain
                    for field, share, need, weight in cells:
                        missing = need - (state >> field & _SHARE_MASK)
                        if share < missing:
                            missing = share
                        state += missing << field
                        added += missing * weight
                    work += len(points) + 4
                    if added:
                        move = step - (added << value_shift)
                        limit = too_costly - move
                        if moved := [point + move for point in points if point < limit]:
                            target.setdefault(state, []).extend(moved)
                effort.spend(work * (1 + value_shift // 1024))
                if room > 1:
                    _keep_best(target, lack_mask)
            index += 1
        keep = -1
        for unit in closing:
            spare_fields.append(fields.pop(unit))
            keep ^= _SHARE_MASK << spare_fields[-1]
        table = {}
        for layer in layers:
            for state, points in layer.items():
                if (state := state & keep) in table:
                    table[state] += points
                else:
                    table[state] = points
        if len(table) > width:
            raise Exhausted
        _keep_best(table, lack_mask)
    item_mask = (1 << value_shift) - 1
    return Front(
        items,
        [
            (p >> cost_shift, ceiling - ((p & lack_mask) >> value_shift), p & item_mask)
            for p in table[0]
        ],
    )


def _keep_best(table: dict[int, list[int]], lack_mask: int) -> None:
    for state, points in table.items():
        if len(points) > 1:
            points.sort()
            least = lack_mask + 1
            table[state] = kept = []
            for point in points:
                if point & lack_mask < least:
                    least = point & lack_mask
                    kept.append(point)
