"""The ways in which a model fails to answer."""


class ModelError(OSError):
    """A model gave no usable reply. It is never a score, and is never cached."""


class CallFailed(Exception):
    """One call brought no completion. The message may quote the server, and so the key."""

    def __init__(
        self,
        cause: str,
        *,
        status: int | None = None,
        transient: bool = False,
        retry_after: float | None = None,
        maybe_billed: bool = False,
    ) -> None:
        super().__init__(cause)
        self.status = status
        self.transient = transient
        self.retry_after = retry_after
        self.maybe_billed = maybe_billed
