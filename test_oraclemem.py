"""A quick check of the protocol's claims: python -m unittest test_oraclemem.py"""

import json
import subprocess
import sys
import unittest
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import oraclemem
from oraclemem.core.objective import exact_value
from oraclemem.packages.synthetic.distributions import generate


class QuickCheck(unittest.TestCase):
    def test_the_oracle_agrees_with_trying_every_store(self):
        package = generate("update_chain", seed=0)
        picks = product(*([None, *group] for group in package.groups.values()))
        stores = [[candidate for candidate in pick if candidate] for pick in picks]
        for best in oraclemem.solve(package, [1, 4, 6, 9]):
            fitting = (s for s in stores if sum(c.cost for c in s) <= best.budget)
            self.assertEqual(best.exact_value, max(exact_value(package, s) for s in fitting))

    def test_every_method_writes_a_feasible_store_no_better_than_the_optimum(self):
        result = oraclemem.sweep("all", methods="all", budgets=8, n_seeds=2, size=10)
        self.assertEqual(result.errors, [])
        self.assertEqual(len({row["distribution"] for row in result}), 9)
        for row in result:
            self.assertEqual(row["n_infeasible"], 0)
            self.assertLessEqual(row["mean_ratio_to_opt"], 1)

    def test_tombstones_are_worth_what_the_paper_reports(self):
        (row,) = oraclemem.sweep("update_chain", methods="no_tombstone_opt", budgets=6, n_seeds=5)
        self.assertAlmostEqual(row["mean_ratio_to_opt"], 0.513, delta=0.001)
        self.assertEqual((row["n"], row["n_distinct"]), (5, 1))

    def test_the_sweep_script_writes_a_run_folder(self):
        script = Path(__file__).with_name("run_oraclemem_mvp.py")
        options = (
            "--n-seeds 3 --budgets 4 --distribution base --methods opt,oracle_gvt,density_only"
        )
        with TemporaryDirectory() as folder:
            command = [sys.executable, script, *options.split(), "--out-dir", folder]
            subprocess.run(command, check=True, capture_output=True)
            rows = json.loads(Path(folder, "summary.json").read_text(encoding="utf-8"))["rows"]
        best, threshold, density = (row["mean_ratio_to_opt"] for row in rows)
        self.assertEqual(best, 1)
        self.assertGreater(threshold, density)


if __name__ == "__main__":
    unittest.main()
