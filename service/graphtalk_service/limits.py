"""The fixed limits. docs/http.md states each of them."""

BODY_BYTES = 256 * 2**10
SESSION_KB_BYTES = 2 * 2**20
SHARED_KB_BYTES = 32 * 2**20
KB_EXPANSION = 4
"""A KB as stored may be this many times its body's limit, since gzip and xlsx unpack."""
SHARED_KBS = 100
CONCURRENT_SHARED_UPLOADS = 4
CONCURRENT_SESSION_UPLOADS = 32
CONCURRENT_SIMULATIONS = 16
KEPT_TURNS = 1000
"""A session's transcript and idempotency keys go back this far."""
IDEMPOTENCY_KEY_CHARACTERS = 255
ACTIONS_PER_PAGE = 1000
