"""The exact oracle: the best store within a budget, and a certificate that says so."""

from oraclemem.oracle.api import SOLVERS, Solution, certificate, frontier, solve

__all__ = ["SOLVERS", "Solution", "certificate", "frontier", "solve"]
