"""How large an input may be. docs/importing.md states these."""

from sitegen.errors import SitegenError

MAX_CELL = 16_000_000  # characters
MAX_RECORD = 128_000_000  # characters in a line, a JSON record or a sample of a log
MAX_VALUES = 4_000_000  # in a JSON record, counted by its commas; each costs some 100 bytes of memory
MAX_DEPTH = 200
MAX_COLUMNS = 2_000
MAX_WORKBOOK = 500_000_000  # bytes, unpacked

# An archive may unpack to the larger of these. Real logs shrink by a factor of 5 to 50.
FREELY_UNPACKED = 256_000_000
MAX_RATIO = 500

# Each line costs time, however short. A row of results takes about a byte or more, even gzipped.
FREE_LINES = 2_000_000
MAX_LINES_PER_BYTE = 20


def check_unpacked(unpacked: int, packed: int, file: object, lines: int = 0) -> None:
    if unpacked > max(FREELY_UNPACKED, MAX_RATIO * packed):
        excess = f"over {FREELY_UNPACKED // 10**6} MB and over {MAX_RATIO} times its size"
    elif lines > max(FREE_LINES, MAX_LINES_PER_BYTE * packed):
        excess = f"over {FREE_LINES:,} lines and over {MAX_LINES_PER_BYTE} for each of its bytes"
    else:
        return
    cause = f"unpacks to {excess}, which is the limit for an archive."
    raise SitegenError(cause, fix="If it is sound, give its contents uncompressed.", file=file)


def too_long(what: str, limit: int, file: object) -> SitegenError:
    return SitegenError(
        f"{what} is longer than the limit of {limit:,} characters.",
        fix="Shorten it, or look for a quotation mark that is never closed.",
        file=file,
    )
