"""Clients for a running `graphtalk serve`."""

from graphtalk.client.clients import AsyncClient, Client

__all__ = ["AsyncClient", "Client"]
