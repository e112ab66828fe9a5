"""What tests need from the machine around them."""

import os
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]


def missing(reason):
    """Skip the test, or fail it in CI, where a skip would pass unseen."""
    if os.environ.get("CI", "").lower() == "true":
        pytest.fail(reason, pytrace=False)
    pytest.skip(reason)


def program(name, install_hint):
    """The path of a program that the test cannot do without."""
    return shutil.which(name) or missing(f"{name} is not on PATH. Install it: {install_hint}")


def shared_data(relative=""):
    """A path in the corpus folder, which is $GRAPHTALK_DATA or shared/data beside the checkout."""
    path = Path(os.environ.get("GRAPHTALK_DATA") or ROOT.parent / "shared" / "data") / relative
    if not path.exists():
        pytest.skip(f"{path} is absent. Set GRAPHTALK_DATA to the folder that holds the corpora.")
    return path
