"""Commands, the state of a conversation, the policy and the life of a booking."""
