import pytest

from oraclemem.core.package import Statement
from oraclemem.judges.local.people import Cast

TWO = Cast([Statement("", "Melisande"), Statement("", "Rafael Reis")])


@pytest.mark.parametrize(
    ("text", "speaker", "seen"),
    [
        ("Melisande's cat likes Rafael Reis", None, "User's cat likes Casey"),
        ("Thanks, Mel! I swim", "Rafael Reis", "Casey: Thanks, User! I swim"),
        ("The user swims", "rafael", "Casey: Casey swims"),
        ("Swims", "Melisande", "Swims"),
        ("Swims", "acct_8841", "Swims"),
        ("Quentin swims", "Quentin", "Casey: Casey swims"),
        ("Rafa swims, he told Melisande", "Rafa", "Casey: Casey swims, he told User"),
        ("Lisa told Rafael that she swims", "Lisa", "User told Casey that she swims"),
        ("Rafael: I swim", None, "Casey: I swim"),
        ("I can help", "assistant", "Assistant: I can help"),
    ],
)
def test_the_person_asked_about_is_always_called_user(text, speaker, seen):
    memory = TWO.attributed(Statement(text, speaker))
    assert TWO.quote(memory.text, "melisande", memory.speaker) == seen


@pytest.mark.parametrize(
    "turn", [Statement("My name is Marit.", "user"), Statement("Hi Marit, welcome!", "assistant")]
)
def test_the_one_users_name_is_learned_from_the_logs(turn):
    assert Cast([turn]).rename("Marit met Anton", "user") == "User met Anton"


@pytest.mark.parametrize(
    ("text", "speaker", "people"),
    [
        ("Thanks, Mel! I swim.", "Rafael Reis", []),
        ("Hey Melisande, I swim.", "Rafael Reis", []),
        ("Thanks, Mel! I told Ada that Melisande swims.", "Rafael Reis", ["melisande"] * 2),
        ("Melisande swims.", "Rafael Reis", ["melisande"]),
        ("Melisande, a nurse, swims.", None, ["melisande"]),
    ],
)
def test_a_memory_is_not_about_someone_whom_it_only_addresses(text, speaker, people):
    assert TWO.told_of(Statement(text, speaker)) == people
