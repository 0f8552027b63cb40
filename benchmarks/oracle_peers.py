"""The plain integer program, for outside solvers at one thread and zero gap.

Each function builds its model and returns a function that solves it, so that only the solver's
own work is timed. Candidates that cover nothing are left out, which favours the peers too.
CBC and CP-SAT stop after the given CPU seconds; HiGHS always runs to the end.
"""

import time
import warnings
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor, wait
from math import gcd

import highspy
import numpy as np
import pulp
from ortools.sat.python import cp_model

from oraclemem.core.package import ONE


def _parts(package):
    candidates = [candidate for candidate in package.candidates if candidate.coverage]
    groups, shares = defaultdict(list), defaultdict(dict)
    for index, candidate in enumerate(candidates):
        groups[candidate.experience].append(index)
        for unit, share in candidate.coverage.items():
            shares[unit][index] = share
    return candidates, [group for group in groups.values() if len(group) > 1], shares


def highs(package, budget, per_experience=1):
    candidates, groups, shares = _parts(package)
    size, columns = len(candidates), len(candidates) + len(shares)
    model = highspy.Highs()
    model.silent()
    options = {"threads": 1, "mip_rel_gap": 0.0, "mip_abs_gap": 0.0}
    for option, value in options.items():
        model.setOptionValue(option, value)
    model.addVars(columns, np.zeros(columns), np.ones(columns))
    model.changeColsIntegrality(size, np.arange(size), np.ones(size, np.uint8))

    def at_most(limit, row):
        model.addRow(-np.inf, limit, len(row), np.array([*row], int), np.array([*row.values()]))

    at_most(budget, {index: float(candidate.cost) for index, candidate in enumerate(candidates)})
    for group in groups:
        at_most(per_experience, dict.fromkeys(group, 1.0))
    for column, (unit, row) in enumerate(shares.items(), size):
        model.changeColCost(column, -package.weights[unit] / ONE)
        at_most(0, {column: 1.0} | {index: -share / ONE for index, share in row.items()})

    def run(_=None):
        model.resetGlobalScheduler(True)  # An earlier run may have fixed the number of threads.
        model.run()
        x = model.getSolution().col_value
        store = [candidate for candidate, share in zip(candidates, x, strict=False) if share > 0.5]
        return store, model.getModelStatus() == highspy.HighsModelStatus.kOptimal

    return run


def cpsat(package, budget):
    candidates, groups, shares = _parts(package)
    model, weighted = cp_model.CpModel(), cp_model.LinearExpr.weighted_sum
    x = [model.new_bool_var("") for _ in candidates]
    model.add(weighted(x, [candidate.cost for candidate in candidates]) <= budget)
    for group in groups:
        model.add_at_most_one(x[index] for index in group)
    step = gcd(ONE, *(share for row in shares.values() for share in row.values()))
    held = [model.new_int_var(0, ONE // step, "") for _ in shares]
    for y, row in zip(held, shares.values(), strict=True):
        model.add(y <= weighted([x[index] for index in row], [a // step for a in row.values()]))
    model.maximize(weighted(held, [package.weights[unit] for unit in shares]))
    solver = cp_model.CpSolver()
    solver.parameters.num_workers = 1
    solver.parameters.absolute_gap_limit = 0
    solver.parameters.linearization_level = 2  # With less, a lone worker closes few gaps.

    def run(seconds):
        end = time.process_time() + seconds
        with ThreadPoolExecutor() as pool:
            solving = pool.submit(solver.solve, model)
            while not wait([solving], timeout=0.05).done:
                if time.process_time() > end:
                    solver.stop_search()
        status = solving.result()
        if status not in (cp_model.OPTIMAL, cp_model.FEASIBLE):
            return [], False
        store = [c for c, taken in zip(candidates, x, strict=True) if solver.value(taken)]
        return store, status == cp_model.OPTIMAL

    return run


def cbc(package, budget):
    warnings.simplefilter("ignore", DeprecationWarning)
    candidates, groups, shares = _parts(package)
    model = pulp.LpProblem("store", pulp.LpMaximize)
    x = [pulp.LpVariable(f"x{index}", cat="Binary") for index in range(len(candidates))]
    held = [pulp.LpVariable(f"y{index}", 0, 1) for index in range(len(shares))]
    model += pulp.lpDot([package.weights[unit] / ONE for unit in shares], held)
    model += pulp.lpDot([candidate.cost for candidate in candidates], x) <= budget
    for group in groups:
        model += pulp.lpSum(x[index] for index in group) <= 1
    for y, row in zip(held, shares.values(), strict=True):
        model += y <= pulp.lpSum(share / ONE * x[index] for index, share in row.items())

    def run(seconds):
        limit = {"timeLimit": seconds, "timeMode": "cpu"}
        model.solve(pulp.PULP_CBC_CMD(msg=False, gapRel=0, gapAbs=0, **limit))
        store = [c for c, taken in zip(candidates, x, strict=True) if (taken.value() or 0) > 0.5]
        return store, model.sol_status == pulp.LpSolutionOptimal

    return run


PEERS = {"highs": highs, "cbc": cbc, "cpsat": cpsat}
