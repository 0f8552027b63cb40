from oraclemem import frontier, solve
from tests.builders import make_package


def test_results_convert_to_pandas():
    package = make_package({"a": 1.5}, [("x", "e", 2, {"a": 1})])
    expected = {"budget": [0, 1, 2], "value": [0, 0, 1.5]}
    assert frontier(package, 2).to_pandas().to_dict("list") == expected
    assert solve(package, [0, 1, 2]).to_pandas()[["budget", "value"]].to_dict("list") == expected
