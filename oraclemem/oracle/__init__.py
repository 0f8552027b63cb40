"""The exact oracle: the best store within a budget, and a certificate that says so."""

from oraclemem.oracle.api import SOLVERS, SolverWarning, frontier, solve
from oraclemem.oracle.solution import Solution, certificate, check_certificate

__all__ = [
    "SOLVERS",
    "Solution",
    "SolverWarning",
    "certificate",
    "check_certificate",
    "frontier",
    "solve",
]
