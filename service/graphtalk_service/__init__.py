"""The HTTP service: routes, stores, scheduling and metrics."""
