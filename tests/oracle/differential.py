"""One seeded comparison with a reference. The tests run a slice, and a benchmark runs them all."""

from contextlib import nullcontext

from benchmarks.oracle_peers import highs
from oraclemem.core.objective import exact_value, is_feasible
from oraclemem.oracle import certificate, check_certificate, solve
from tests.oracle.shapes import brute_force, random_case, searching, through_json


def compare(seed):
    """Solve, compare and verify one package. Returns the reference's name and the certificate."""
    is_small = seed % 50 < 48
    package, budgets, room = random_case(seed, 10 if is_small else 40, extreme=is_small)
    with searching() if seed % 2 else nullcontext():
        solutions = solve(package, budgets, per_experience=room, prove=True)
    values = [solution.exact_value for solution in solutions]
    if is_small:
        assert values == brute_force(package, budgets, room), seed
    else:
        for budget, value in zip(budgets, values, strict=True):
            store, _ = highs(package, budget, room)()
            assert is_feasible(store, budget, room), seed
            # HiGHS works to a tolerance, so it may fall short by a millionth, but never exceed.
            assert 0 <= value - exact_value(package, store) <= 10**6, seed
    assert {solution.status for solution in solutions} == {"proved"}, seed
    data = through_json(certificate(package, solutions))
    check_certificate(package, data)
    return "brute force" if is_small else "HiGHS", data
