"""Model-written tables and messages, and the variations that training makes of them."""
