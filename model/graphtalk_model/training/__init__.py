"""What training any model needs."""
