from random import Random

import pytest

from oraclemem.core.objective import exact_value, is_feasible
from oraclemem.oracle import solve
from oraclemem.writers.gains import GRID_SLACK, Menu, density_only, greedy, grid_gvt, gvt
from tests.builders import make_package


def random_package(seed, dearest):
    rng = Random(seed)
    weights = {f"u{at}": rng.choice([0, 0.1, 1, rng.uniform(0, 20)]) for at in range(6)}
    rows = [
        (
            f"e{time}-{at}",
            f"e{time}",
            rng.randint(1, dearest),
            {unit: rng.choice([0.3, 0.5, 1]) for unit in rng.sample(list(weights), 2)},
        )
        for time in range(rng.randint(1, 5))
        for at in range(rng.randint(1, 3))
    ]
    return make_package(weights, rows)


def written(writer, package, budget):
    return [candidate.id for candidate in writer(Menu(package), budget)]


def gain(package, store, candidate):
    return exact_value(package, [*store, candidate]) - exact_value(package, store)


def plain_gvt(package, budget):
    """The published rule, with no shortcut."""
    menu, stores = Menu(package), []
    for threshold in {0, *(gain(package, [], c) / c.cost for c in package.candidates)}:
        store = []
        for group in menu.groups:
            clearing = [
                c
                for *_, c in group
                if is_feasible([*store, c], budget)
                and gain(package, store, c) > 0
                and gain(package, store, c) / c.cost >= threshold
            ]
            store += sorted(clearing, key=lambda c: -gain(package, store, c))[:1]
        stores.append(store)
    return max(exact_value(package, store) for store in stores)


def plain_greedy(package, budget):
    store, offers = [], [c for *_, c in Menu(package).offers]
    while open_ := [
        c for c in offers if is_feasible([*store, c], budget) and gain(package, store, c)
    ]:
        store.append(max(open_, key=lambda c: gain(package, store, c) / c.cost))
    return store


def test_the_shortcuts_change_no_result():
    for seed in range(300):
        package, budget = random_package(seed, dearest=6), seed % 15
        assert exact_value(package, gvt(Menu(package), budget)) == plain_gvt(package, budget)
        assert greedy(Menu(package), budget) == plain_greedy(package, budget)


def test_gvt_meets_its_guarantee_when_no_cost_exceeds_half_the_budget():
    for seed in range(200):
        budget = 2 + seed % 14
        package = random_package(seed, dearest=budget // 2)
        (best,) = solve(package, [budget])
        for writer in (gvt, grid_gvt):
            store = writer(Menu(package), budget)
            assert is_feasible(store, budget)
            assert exact_value(package, store) >= (1 - GRID_SLACK) * best.exact_value / 4


def test_singleton_thresholds_alone_can_miss_the_guarantee_and_the_grid_cannot():
    """A unit that all candidates share lifts every singleton density above every later gain."""
    weights = {"shared": 1, **{f"u{at}": 0.01 if at < 20 else 0.9 for at in range(40)}}
    rows = [(f"c{at}", f"e{at}", 1, {"shared": 1, f"u{at}": 1}) for at in range(40)]
    package = make_package(weights, rows)
    optimum = exact_value(package, package.candidates[20:])
    promised = (1 - GRID_SLACK) * optimum / 4
    assert exact_value(package, gvt(Menu(package), 20)) < promised
    assert exact_value(package, grid_gvt(Menu(package), 20)) >= promised


@pytest.mark.parametrize(
    ("writer", "kept"),
    [(density_only, ["scrap"]), (greedy, ["scrap"]), (gvt, ["whole"]), (grid_gvt, ["whole"])],
)
def test_density_takes_the_scrap_where_gain_takes_the_whole(writer, kept):
    rows = [("scrap", "e", 1, {"small": 1}), ("whole", "e", 10, {"large": 1})]
    assert written(writer, make_package({"small": 1, "large": 9}, rows), 10) == kept


@pytest.mark.parametrize("writer", [density_only, greedy, gvt, grid_gvt])
def test_nothing_is_paid_for_twice_or_for_nothing(writer):
    rows = [("a", "e1", 1, {"u": 1}), ("again", "e2", 1, {"u": 1}), ("idle", "e3", 1, {})]
    package = make_package({"u": 1}, rows)
    assert written(writer, package, 9) == ["a"]
    assert written(writer, package, 0) == []
    assert written(writer, make_package({}, []), 9) == []
