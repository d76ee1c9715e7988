"""Printing tables, and the figures in them."""

from collections.abc import Iterable, Mapping

Row = Mapping[str, object]
NONE = "-"


def table(rows: Iterable[Row]) -> None:
    """Prints rows that share their keys; nothing if there are none."""
    rows = list(rows)
    if rows:
        lines: list[Iterable[object]] = [rows[0], ["---", *["--:"] * (len(rows[0]) - 1)]]
        lines += [row.values() for row in rows]
        print("".join(f"| {' | '.join(map(str, line))} |\n" for line in lines), flush=True)


def cost(value: float) -> str:
    return f"{value:,.0f}" if value.is_integer() else f"{value:,.3f}"


def seconds(value: float) -> str:
    return f"{value:.3g} s" if 0.1 <= value < 1000 else f"{value:.0f} s" if value >= 1 else f"{1000 * value:.3g} ms"


def percent(share: float) -> str:
    return f"{share:.2%}"


def excess(value: float, reference: float) -> str:
    """How much more than a reference."""
    return f"{value / reference - 1:+.3%}" if reference else NONE


def size(in_bytes: int) -> str:
    return f"{in_bytes / 1e6:,.1f} MB" if in_bytes >= 1e6 else f"{in_bytes / 1e3:.1f} kB"


def count(flags: Iterable[bool]) -> str:
    flags = list(flags)
    return f"{sum(flags)} of {len(flags)}"
