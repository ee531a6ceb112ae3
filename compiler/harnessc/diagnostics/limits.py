"""The sizes past which input is refused."""

ASSETS = 50_000
MARKDOWN_BYTES = 2 * 2**20
HEADER_BYTES = 64 * 2**10
RESOURCE_BYTES = 50 * 2**20
CONFIG_BYTES = 2 * 2**20
PACK_YAML_BYTES = 256 * 2**10  # The YAML parser is a hundred times slower than the JSON one.
MARKDOWN_STEPS = 200_000  # Of the parser, for one text. A step is about one line, table cell or piece of inline syntax.
TYPED_PARTS = 10_000  # The placeholders, links and references of one text. Each may be a loss in every bundle.
DEFECTS = 1_000  # Of one check in one file.
DEPTH = 32
GLOBS = 1_000


def size_in_words(size: int) -> str:
    return f"{size // 2**20} MiB" if size >= 2**20 else f"{size // 2**10} KiB"
