# mypy: disable-error-code="import-not-found"
"""Importing this gives torch.distributed the back end "opforge", and torch.ops every op."""

import torch.distributed

from opforge import _operators  # noqa: F401

if torch.distributed.is_available():
    from opforge import _process_group

    _process_group.register()
