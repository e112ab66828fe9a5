"""The fixed limits. docs/http.md states each of them."""

HEADER_BYTES = 64 * 2**10
BODY_BYTES = 256 * 2**10
SESSION_KB_BYTES = 2 * 2**20
SHARED_KB_BYTES = 32 * 2**20
KB_EXPANSION = 4
"""A KB as stored may be this many times its body's limit, since gzip and xlsx unpack."""
SHARED_KBS = 100
AWAITED_KB_CELLS = 50_000
"""Turns wait for an upload of this size to be indexed. While a larger one is, they use the tables before it."""
CONCURRENT_SHARED_UPLOADS = 4
CONCURRENT_SESSION_UPLOADS = 32
UPLOAD_PAUSE_SECONDS = 10
UPLOAD_BYTES_A_SECOND = 16 * 2**10
CONCURRENT_SIMULATIONS = 16
SIMULATION_SECONDS = 90
"""Of one core."""
KEPT_TURNS = 1000
"""A session's transcript and idempotency keys go back this far."""
IDEMPOTENCY_KEY_CHARACTERS = 255
ACTIONS_PER_PAGE = 1000
ACTION_PAGE_BYTES = 4 * 2**20
ACTION_READ_BYTES = 2**19
"""Of the log, in one answer from the store, which other users' turns wait behind."""
OVERDUE_AT_ONCE = 100
REVIEW_ENTRIES = 1000
REVIEW_TURNS = 20
"""An entry holds its turn and those before it, up to this many and `REVIEW_ENTRY_BYTES`."""
REVIEW_ENTRY_BYTES = 8 * 2**10
REVIEW_RESPONSE_CHARACTERS = 1000
