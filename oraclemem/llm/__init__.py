"""One client for language models: structured replies, a cache, retries and a cap on cost."""

from oraclemem.llm.client import Client
from oraclemem.llm.errors import ModelError

__all__ = ["Client", "ModelError"]
