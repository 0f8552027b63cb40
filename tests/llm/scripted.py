"""A chat, and a model that knows its lines by heart. It proves the plumbing, and no more."""

from oraclemem.judges import llm as judge
from oraclemem.packages.llm import candidates, facts, requirements, units
from tests.llm.server import Says

OSLO, PORTO, CAT = "Ines lives in Oslo.", "Ines lives in Porto.", "Ines has a cat."
NO_CAT = "Ines no longer has a cat."
NOT_OSLO, NOT_PORTO = "Ines no longer lives in Oslo.", "Ines no longer lives in Porto."

FACTS = {
    "I live in Oslo, up by the fort.": OSLO,
    "I have a cat.": CAT,
    "Nice weather today!": None,
    "As I said, I have a cat.": CAT,
    "I moved to Porto.": PORTO,
    "I am back in Oslo.": OSLO,
    "The cat is gone.": NO_CAT,
}
LINES = list(FACTS)
ENDS = {PORTO: {OSLO: NOT_OSLO}, OSLO: {PORTO: NOT_PORTO}, NO_CAT: {CAT: NO_CAT}}


def chat(lines=LINES[:5], name="ines", **more):
    turns = [{"speaker": "Ines", "time": "2025-03-07", "text": line} for line in lines]
    return {"id": name, "turns": turns, **more}


def numbered(material, prefix):
    return {name: item for name, item in material.items() if name.startswith(prefix)}


def _notes(material):
    fact = FACTS[material["turn"]["text"]]
    notes = [{"form": "atomic_fact", "text": fact}, {"form": "summary", "text": fact}]
    if fact == PORTO:
        notes.append({"form": "tombstone", "text": NOT_OSLO})
        notes.append({"form": "compound_update", "text": f"{PORTO} {NOT_OSLO}"})
    return {"notes": notes if fact else []}


def _facts(material):
    text = material["turn"]["text"]
    fact = FACTS[text]
    stated = {"quote": text.upper()[:-1], "fact": fact, "topic": "", "withdrawal": fact == NO_CAT}
    return {"facts": [stated] if fact else []}


def _links(material):
    latest = {fact["text"]: fact["number"] for fact in material["earlier"]}
    return {
        name: {
            "repeats": latest.get(new["text"], 0),
            "ends": [
                {"earlier": latest[old], "ending": ending}
                for old, ending in ENDS.get(new["text"], {}).items()
                if old in latest
            ],
        }
        for name, new in numbered(material, "new_").items()
    }


def _requirement(material):
    needed = {"Porto": (PORTO, NOT_OSLO), "Oslo": (OSLO,)}.get(material["answer"], ())
    required = [fact["number"] for fact in material["facts"] if fact["text"] in needed]
    return {"required": required, "sufficient": bool(required)}


def _verdicts(material):
    def grade(need):
        wanted, text = need.get("fact") or need["answer"], material["memory"]["text"]
        return "full" if wanted in text else "partial" if wanted.upper() in text else "none"

    needs = numbered(material, "need_")
    return {name: {"reason": "scripted", "grade": grade(need)} for name, need in needs.items()}


PASSES = {
    candidates: _notes,
    facts: _facts,
    units: _links,
    requirements: _requirement,
    judge: _verdicts,
}


def pass_of(call):
    return next(each for each in PASSES if call.instructions.startswith(each.INSTRUCTIONS))


def model(call):
    return Says(PASSES[pass_of(call)](call.material))
