"""Builders: each turns a conversation into a draft, which a judge then labels."""

from collections.abc import Callable, Iterable
from typing import Protocol

from oraclemem.core.conversation import Conversation
from oraclemem.core.errors import InputError
from oraclemem.core.package import Package
from oraclemem.llm import Client
from oraclemem.llm.naming import MODEL_NAME, make_named
from oraclemem.packages.conversations import draft_package

DEFAULT_BUILDER = "extractive"


class Builder(Protocol):
    name: str

    def draft(self, conversation: Conversation, cost: str) -> Package: ...


class ExtractiveBuilder:
    name = DEFAULT_BUILDER

    def draft(self, conversation: Conversation, cost: str) -> Package:
        return draft_package(conversation, cost)


def _model_builder(model: str, client: Client) -> Builder:
    found = client.model(model)  # First: it names the extra that the import needs.
    from oraclemem.packages.llm import ModelBuilder

    return ModelBuilder(client, found)


BUILDERS: dict[str, Callable[[str, Client], Builder]] = {
    DEFAULT_BUILDER: lambda *_: ExtractiveBuilder(),
    MODEL_NAME: _model_builder,
}


def get_builder(name: str, client: Client) -> Builder:
    return make_named(BUILDERS, name, "builder", client)


def require_questions(questions_by_conversation: Iterable[object]) -> None:
    """Without a model, units come from questions alone."""
    if not any(questions_by_conversation):
        raise InputError(
            "no conversation has questions, so nothing says what is worth remembering; add "
            "questions, or let a model derive the units and audit the folder that it makes: "
            f"oraclemem package build FILE --builder {MODEL_NAME} --out-dir DIR"
        )
