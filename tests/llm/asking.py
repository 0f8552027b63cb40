"""The smallest use of the client: a model that repeats words."""

from contextlib import closing

from oraclemem.llm import Client
from oraclemem.llm.request import Reply, Request


class Word(Reply):
    word: str


def request(text):
    return Request("Repeat the text.", {"text": text}, Word(word="stand-in"))


def ask(service, *texts, client=None):
    with closing(client or Client()) as client:
        replies = client.ask(client.model(f"{service}/parrot"), [*map(request, texts)])
    return [reply.word for reply in replies]
