"""The `graphtalk` command, with format 1's networks run by eager PyTorch in place of ONNX Runtime."""

import sys
from unittest.mock import patch

import torch

from graphtalk.cli import main
from graphtalk_model.networks.gcn_sea.eager import responder

if __name__ == "__main__":
    torch.set_num_threads(1)
    with patch("graphtalk.engine.Responder", lambda bundle, *_, **__: responder(bundle)):
        sys.exit(main())
