"""The fictional people and things that synthetic texts speak of."""

from dataclasses import dataclass


def _listed(text: str) -> tuple[str, ...]:
    return tuple(text.split(", "))


@dataclass(frozen=True)
class Attribute:
    noun: str
    verb: str
    question: str
    """Without its question mark, with `{}` for the person."""
    values: tuple[str, ...]
    takes_scope: bool = False


FIRST_NAMES = _listed(
    "Ada, Amir, Anika, Bao, Bruno, Carmen, Chidi, Dara, Diego, Edith, Elif, Emeka, Farah, Felix, "
    "Greta, Hana, Hugo, Ida, Imran, Ines, Jamal, Jonas, Kaito, Kavya, Lars, Leila, Luca, Mara, "
    "Mateo, Mei, Nadia, Nils, Noor, Olga, Omar, Paulo, Priya, Rafael, Rosa, Sanna, Sefa, Tariq, "
    "Tess, Uma, Viktor, Wanda, Xavier, Yara, Yusuf, Zofia"
)
LAST_NAMES = _listed(
    "Abara, Alves, Bakker, Banda, Berg, Castro, Chen, Costa, Demir, Dubois, Eze, Farouk, Fischer, "
    "Garza, Haddad, Horvat, Ito, Ivanov, Jensen, Joshi, Kamau, Kim, Kovacs, Laine, Lindqvist, "
    "Mendes, Moreau, Mwangi, Nair, Novak, Okafor, Ortiz, Pavlov, Petit, Quinn, Rahman, Rossi, "
    "Sato, Silva, Tamm, Tran, Ueda, Varga, Vega, Walsh, Weber, Xu, Yilmaz, Zhou, Zielinski"
)

ATTRIBUTES = (
    Attribute(
        "home city",
        "lives in",
        "Where does {} live",
        _listed("Lisbon, Nairobi, Osaka, Cape Town, Buenos Aires, Tallinn, Hanoi, San Luis Potosi"),
    ),
    Attribute(
        "employer",
        "works for",
        "Who does {} work for",
        _listed(
            "Norvane, Quillon Freight, the city library, Tessel Labs, Brightmoor, "
            "a small bakery, the harbour authority, Oakhollow"
        ),
    ),
    Attribute(
        "car",
        "drives",
        "What does {} drive",
        _listed(
            "a van, a red hatchback, an old pickup, a convertible, a small electric car, "
            "a camper, a jeep, a grey saloon"
        ),
    ),
    Attribute(
        "evening class",
        "studies",
        "What does {} study",
        _listed(
            "pottery, Korean, sign language, bookkeeping, life drawing, astronomy, "
            "first aid, carpentry"
        ),
    ),
    Attribute(
        "sport",
        "plays",
        "What does {} play",
        _listed("squash, table tennis, handball, cricket, water polo, badminton, golf, ice hockey"),
    ),
    Attribute(
        "diet",
        "avoids",
        "What does {} avoid",
        _listed("gluten, red meat, dairy, peanuts, added sugar, shellfish, eggs, fried food"),
    ),
    Attribute(
        "usual drink",
        "drinks",
        "What does {} drink",
        _listed(
            "espresso, green tea, sparkling water, cocoa, lemonade, iced black coffee, "
            "apple juice, kefir"
        ),
        takes_scope=True,
    ),
    Attribute(
        "music",
        "listens to",
        "What does {} listen to",
        _listed("jazz, opera, old soul records, techno, folk music, reggae, film scores, fado"),
        takes_scope=True,
    ),
    Attribute(
        "transport",
        "travels by",
        "How does {} travel",
        _listed("tram, bicycle, night train, taxi, ferry, electric scooter, bus, motorbike"),
        takes_scope=True,
    ),
    Attribute(
        "reading",
        "reads",
        "What does {} read",
        _listed(
            "poetry, crime novels, comics, biographies, science fiction, essays, "
            "the local paper, cookbooks"
        ),
        takes_scope=True,
    ),
)

SMALL_TALK = tuple(
    Attribute(noun, verb, question, _listed(values))
    for noun, verb, question, values in (
        ("day", "ran into", "What did {} run into", "traffic, a long queue, heavy rain, roadworks"),
        ("lunch", "just ate", "What did {} eat", "soup, a sandwich, leftover rice, noodles"),
        ("errands", "picked up", "What did {} pick up", "stamps, a parcel, light bulbs, milk"),
    )
)

SCOPES = _listed("on weekdays, at weekends, on holiday, in winter, in summer, with family")
OCCASIONS = _listed("Over lunch, On the phone, At the station, After the meeting, On our walk")
OPENERS = _listed("So, By the way, Oh, Before I forget, Guess what, While I think of it, Listen")
ASIDES = _listed(
    "We talked for ages., I heard it this morning., It came up over dinner., "
    "Anyway how was your week?, I meant to tell you sooner., Small world."
)
MONTHS = _listed(
    "January, February, March, April, May, June, July, August, September, October, November, "
    "December"
)
