class OutboundError(Exception):
    """A call that got no usable reply. `message` is worded for the user and holds no secret.

    `kind` is one of refused_address, connection, timeout, redirect, too_large and bad_reply.
    """

    def __init__(self, kind: str, message: str, retryable: bool = False) -> None:
        super().__init__(message)
        self.kind = kind
        self.message = message
        self.retryable = retryable
