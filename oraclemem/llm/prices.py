"""What tokens cost, in US dollars."""

from oraclemem.llm.services import Model
from oraclemem.llm.transport import Tokens

Price = tuple[float, float]
"""Dollars for a million tokens of input, and of output."""


def cost_of(model: Model, tokens: Tokens, unlisted: Price | None) -> float | None:
    """By the list that `genai-prices` bundles, else at the user's price, else unknown."""
    from genai_prices import Usage, calc_price

    read = min(tokens.cache_read, tokens.input)
    usage = Usage(
        input_tokens=tokens.input,
        output_tokens=tokens.output,
        cache_read_tokens=read,
        cache_write_tokens=min(tokens.cache_write, tokens.input - read),
    )
    try:
        # By address: a local server may call its model anything.
        return float(calc_price(usage, model.id, provider_api_url=model.address).total_price)
    except LookupError:
        return unlisted and (tokens.input * unlisted[0] + tokens.output * unlisted[1]) / 1e6
