"""Evaluations: each turns inputs into the rows of a run folder."""
