"""What the other parts of the runtime share."""

__all__ = ["Any"]

# `typing` is too slow to import on every tool call, and nothing looks at an annotation while a hook runs.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any
else:
    Any = object
