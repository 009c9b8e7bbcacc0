"""Write docs/reference/commands.md and settings.md from the code. A test checks that they are current."""

import json
import re
from pathlib import Path

import typer.main
from pydantic import BaseModel

from proxy.config.settings import Settings, SiteSettings
from tagveil.cli import build_app

FOLDER = Path(__file__).parents[1] / "docs" / "reference"
NOTE = "<!-- Written by scripts/build_reference.py. Change the code, and run that. -->"

_TYPE = re.compile(r" <(?:str|list\[str\])>$")

COMMANDS = """# Commands

`--home DIR`, or `TAGVEIL_HOME`, works with every command, and names [the folder for settings and data](files.md).
Progress, warnings and errors go to standard error. An error exits with a status other than 0. [JSON](json.md) lists
what `--json` prints."""

SETTINGS = """# Settings

Every setting is in [`config.toml`](files.md), and `tagveil run` writes a first one. Commands, the dashboard and the
extension edit this file and keep your comments. Tagveil follows it while it runs, except that a new proxy port,
dashboard port or `model_dir` needs a restart. Relative paths start at the file's folder.

An unknown key is an error. If an edit is invalid, the last good settings stay in force, decoys pause, and
`tagveil status` names the key."""

SITES = """Each site has a table of its own. `tagveil site add` and `tagveil site set` take these keys as flags.

If you rename the table, the site's data follows, as long as `kind` and `url` stay the same. If you change `url`, the
bookmarks are read again. The record of decoys and hidden bookmarks stays, in case the account has only moved."""


def table(headings, rows):
    lines = [headings, ["---"] * len(headings), *rows]
    return "\n".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |" for line in lines)


def leaves(command, path):
    if children := getattr(command, "commands", None):
        for name in sorted(children, key=lambda name: (name == "lab", name)):
            yield from leaves(children[name], [*path, name])
    elif not command.hidden:
        yield " ".join(path), command


def command_section(name, command):
    context = command.context_class(command, info_name=name)
    rows = [parameter.get_help_record(context) for parameter in command.params]
    usage = " ".join([name, *command.collect_usage_pieces(context)])
    parts = [f"## {name}", " ".join(command.help.split()), f"```text\n{usage}\n```"]
    if rows := [(f"`{_TYPE.sub('', flag)}`", " ".join(text.split())) for flag, text in filter(None, rows)]:
        parts.append(table(["Give", "Meaning"], rows))
    return "\n\n".join(parts)


def commands_page():
    found = leaves(typer.main.get_command(build_app()), ["tagveil"])
    return "\n\n".join([NOTE, COMMANDS, *(command_section(*each) for each in found)]) + "\n"


def keys_table(model: type[BaseModel]):
    rows = []
    for key, field in model.model_fields.items():
        if not field.description:
            raise SystemExit(f"{model.__name__}.{key} needs a description.")
        has_default = not field.is_required() and field.default is not None
        rows.append((f"`{key}`", f"`{json.dumps(field.default)}`" if has_default else "", field.description))
    return table(["Key", "Default", "Meaning"], rows)


def settings_page():
    parts = [NOTE, SETTINGS]
    for name, field in Settings.model_fields.items():
        if name != "sites":
            parts += [f"## `[{name}]`", keys_table(field.annotation)]
    return "\n\n".join([*parts, "## `[sites.NAME]`", SITES, keys_table(SiteSettings)]) + "\n"


PAGES = {"commands.md": commands_page, "settings.md": settings_page}

if __name__ == "__main__":
    for page, build in PAGES.items():
        (FOLDER / page).write_text(build(), encoding="utf-8")
