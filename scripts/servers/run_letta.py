"""Start Letta on an empty database, in its own environment.

    run_letta.py PORT EMBEDDER DIMENSIONS

Its wheel has no migrations, so the tables are made from its models. They may differ from those
of an official installation.
"""

import os
import sys

import nltk
from letta.orm import Base
from letta.schemas.providers import OpenAIProvider
from sqlalchemy import create_engine, text

port, embedder, dimensions = sys.argv[1:]
address = os.environ["LETTA_PG_URI"].partition("?")[0]
with create_engine(address.replace("postgresql:", "postgresql+pg8000:")).begin() as database:
    database.execute(text("CREATE EXTENSION vector"))
    Base.metadata.create_all(database)
    database.execute(text("CREATE SEQUENCE message_order"))
    database.execute(
        text("ALTER TABLE messages ALTER sequence_id SET DEFAULT nextval('message_order')")
    )

# It would fetch a tokenizer that only the parsing of files needs, and has no setting for that.
nltk.download = lambda *_, **__: True

list_embedders = OpenAIProvider.list_embedding_models_async


async def list_given_embedder(provider):
    own = {
        "embedding_model": embedder,
        "embedding_dim": int(dimensions),
        "handle": provider.get_handle(embedder, is_embedding=True),
    }
    return [(await list_embedders(provider))[0].model_copy(update=own)]


# It lists OpenAI's embedders for any address, so a result would name one that was not used.
OpenAIProvider.list_embedding_models_async = list_given_embedder

from letta.server.rest_api.app import start_server  # noqa: E402

start_server(port=int(port), host="127.0.0.1")
