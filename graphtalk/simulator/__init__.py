"""Generates dialogues from goals with a G-DuHA bundle. It needs no torch."""

from graphtalk.simulator.goals import Goal
from graphtalk.simulator.simulator import Dialogue, Message, Options, Simulator

__all__ = ["Dialogue", "Goal", "Message", "Options", "Simulator"]
