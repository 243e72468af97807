"""Turns what a user types, presses or fills in into an interaction's data."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from discord import AppCommandOptionType as OptionType
from discord import ComponentType

from bench import payloads
from bench.payloads import EVERY_PERMISSION, Json
from bench.stand_in.servers import Server

_TYPES_BY_VALUE = {str: OptionType.string, int: OptionType.integer, bool: OptionType.boolean, float: OptionType.number}
_TYPES_BY_NAME = {
    "user": OptionType.user,
    "player": OptionType.user,
    "role": OptionType.role,
    "home": OptionType.channel,
    "gm_channel": OptionType.channel,
    "file": OptionType.attachment,
}


def command(server: Server | None, name: str, options: Json, focused: str | None = None) -> Json:
    """An option named in `_TYPES_BY_NAME` takes an id, or an attachment, which is resolved as Discord would."""
    group, *subcommand = name.split()
    values, resolved = [], defaultdict(dict)
    for option, value in options.items():
        kind = _TYPES_BY_NAME.get(option) or _TYPES_BY_VALUE[type(value)]
        if option in _TYPES_BY_NAME:
            given, value = value, str(value["id"] if kind is OptionType.attachment else value)
            for section, found in _resolve(server, kind, given).items():
                resolved[section][value] = found
        values.append({"name": option, "type": kind.value, "value": value, "focused": option == focused})
    nested = [{"name": subcommand[0], "type": 1, "options": values}] if subcommand else values
    return {"id": "1", "name": group, "type": 1, "options": nested, "resolved": resolved}


def press(message: Json, label: str) -> Json:
    (button,) = (each for each in _components(message) if each.get("label") == label)
    return {"component_type": button["type"], "custom_id": button["custom_id"]}


def choice(message: Json, labels: tuple[str, ...]) -> Json:
    """From the message's one select menu."""
    (menu,) = (each for each in _components(message) if "options" in each)
    return {"component_type": menu["type"], "custom_id": menu["custom_id"], "values": _values(menu, labels)}


def submission(form: Json, answers: Json) -> Json:
    """`answers` go by custom id. An input that is left out keeps what the form came with."""
    inputs = {each["custom_id"]: each for each in _components(form) if "custom_id" in each}
    if unknown := answers.keys() - inputs.keys():
        raise KeyError(f"The form has {list(inputs)}, and not {sorted(unknown)}")
    filled = [
        {"type": each["type"], "custom_id": name} | _fill(each, answers.get(name)) for name, each in inputs.items()
    ]
    uploads = [answer for name, answer in answers.items() if inputs[name]["type"] == ComponentType.file_upload.value]
    return {
        "custom_id": form["custom_id"],
        "components": [{"type": ComponentType.label.value, "component": each} for each in filled],
        "resolved": {"attachments": {upload["id"]: upload for upload in uploads}},
    }


def _resolve(server: Server | None, kind: OptionType, given: Any) -> Json:
    if kind is OptionType.attachment:
        return {"attachments": given}
    if kind is OptionType.user:
        as_member = {"members": server.member(given)} if server and server.has_member(given) else {}
        return {"users": payloads.user(given)} | as_member
    if server is None:
        raise ValueError("A DM has no roles or channels to pick from")
    if kind is OptionType.role:
        return {"roles": server.role(given)}
    permissions = {"permissions": str(EVERY_PERMISSION), "app_permissions": str(server.bot_permissions(given))}
    return {"channels": server.channel(given) | permissions}


def _components(holder: Json) -> Iterator[Json]:
    """What is inside the rows and labels of a message or a form."""
    for outer in holder["components"]:
        yield from outer.get("components") or [outer.get("component", outer)]


def _fill(component: Json, answer: Any) -> Json:
    match ComponentType(component["type"]):
        case ComponentType.text_input:
            return {"value": component.get("value", "") if answer is None else answer}
        case ComponentType.checkbox:
            return {"value": component.get("default", False) if answer is None else answer}
        case ComponentType.radio_group:
            return {"value": next(iter(_values(component, answer)), None)}
        case ComponentType.file_upload:
            return {"values": [answer["id"]] if answer else []}
    return {"values": _values(component, answer)}


def _values(component: Json, chosen: Any) -> list[str]:
    """`chosen` is one option or several, each by its label or its value, or None for those ticked already."""
    options = component["options"]
    if chosen is None:
        return [option["value"] for option in options if option.get("default")]
    values = {option[key]: option["value"] for key in ("label", "value") for option in options}
    return [values[each] for each in ([chosen] if isinstance(chosen, str) else chosen)]
