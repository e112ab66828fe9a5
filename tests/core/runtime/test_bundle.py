import json

import pytest

from graphtalk.errors import BundleError, NotFoundError
from graphtalk.runtime.bundle import SHIPPED, Bundle, Manifest, write_bundle


@pytest.fixture
def folder(tmp_path):
    write_bundle(tmp_path, Manifest(kind="assistant", name="x", credit="", training={}), {"a.json": b"[1]"})
    assert Bundle.open(tmp_path).read_json("a.json", list[int]) == [1]
    return tmp_path


def test_a_changed_file_is_named(folder):
    (folder / "a.json").write_bytes(b"[2]")
    with pytest.raises(BundleError, match=r"a\.json is damaged.*checksum"):
        Bundle.open(folder)


def test_a_missing_file_is_named(folder):
    (folder / "a.json").unlink()
    with pytest.raises(BundleError, match=r"a\.json is missing"):
        Bundle.open(folder)


@pytest.mark.parametrize(("manifest", "cause"), [(json.dumps({"format": 99}), "Upgrade"), ("{", "damaged")])
def test_a_newer_or_broken_manifest_is_refused(folder, manifest, cause):
    (folder / "manifest.json").write_text(manifest)
    with pytest.raises(BundleError, match=cause):
        Bundle.open(folder)


def test_an_unknown_model_lists_the_shipped_ones():
    with pytest.raises(NotFoundError, match="dstc2, town"):
        Bundle.open("twon")


def test_shipped_models_keep_to_their_size():
    sizes = [sum(f.stat().st_size for f in model.rglob("*") if f.is_file()) for model in SHIPPED.iterdir()]
    assert max(sizes) <= 30e6
    assert sum(sizes) <= 60e6
