import gzip

import numpy as np
import pytest

from graphtalk.errors import InputError
from graphtalk_model.distil_vectors import choose_words, principal_components
from graphtalk_model.training.vectors import read_vectors

GLOVE = "The 1 2\nthe 3 4\n. . . 0 0\nCafé 0.5 -1e-1 \r\n\n7 5 6\n"


@pytest.mark.parametrize(
    ("name", "data"),
    [("glove.txt", GLOVE.encode("utf-8-sig")), ("fast.vec.gz", gzip.compress(f"5 2\n{GLOVE}".encode(), mtime=0))],
    ids=["glove", "fasttext"],
)
def test_words_are_folded_and_the_first_spelling_wins(tmp_path, name, data):
    (tmp_path / name).write_bytes(data)
    vectors = read_vectors(tmp_path / name)
    assert list(vectors) == ["the", "cafe", "7"]
    np.testing.assert_allclose(list(vectors.values()), [[1, 2], [0.5, -0.1], [5, 6]])
    assert list(read_vectors(tmp_path / name, ["7", "absent"])) == ["7"]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("v.txt", "", "holds no vectors"),
        ("v.txt", "a 1 2\nb 1\n", "Line 2 .* has 1 numbers, not 2"),
        ("v.txt", "a 1 2\nb 1 2 3\n", "Line 2 .* has 3 numbers, not 2"),
        ("v.txt", "just some prose\n", "not a word vector"),
        ("v.txt", "a nan 2\n", "not finite"),
        ("v.gz", "a 1 2\n", "cannot be read"),
    ],
)
def test_a_bad_file_is_explained(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=message):
        read_vectors(tmp_path / name)


def test_frequent_words_come_first_and_common_ones_fill_up():
    texts = ["Hotel hotel cheap CB21AB once", "hotel cheap cb21ab"]
    assert choose_words(texts, ["[CLS]", "cheap", "##ing", "inn", "pub"], 3) == ["hotel", "cheap", "inn"]


def test_the_direction_of_most_variance_comes_first():
    points = np.float32([[5, 3, 0], [5, -3, 0], [5, 0, 1], [5, 0, -1]])
    np.testing.assert_allclose(abs(principal_components(points, 2)), [[3, 0], [3, 0], [0, 1], [0, 1]], atol=1e-6)
