"""Small pieces of wording."""

from collections.abc import Sequence

from profiles.exports import Export


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(words: Sequence[str], most: int = 12) -> str:
    if len(words) > most:
        words = [*words[:most], f"{len(words) - most:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def short(text: str, most: int = 40) -> str:
    text = " ".join(text.split())
    return text if len(text) <= most else text[: most - 1] + "…"


def left_out(export: Export) -> list[str]:
    lines = [f"Skipped {count:,}: {reason}." for reason, count in export.skip_reasons.items()]
    return [*lines, f"Merged {counted(export.merged, 'repeated URL')}."] if export.merged else lines
