"""Changing the parameters of a platform."""

from collections.abc import Mapping
from pathlib import Path
from xml.etree import ElementTree

from .. import UserError

# SimGrid spells these differently on a cluster and on a link.
SYNONYMS = {"bandwidth": ("bw", "bandwidth"), "latency": ("lat", "latency")}


def assign(root: ElementTree.Element, parameter: str, value: str) -> int:
    """NAME is an attribute or the id of a <prop>; NAME@ID is that of one element alone. Returns how many were set."""
    name, _, owner = parameter.partition("@")
    places = []
    for element in root.iter():
        if not owner or element.get("id") == owner:
            places += [(element, attribute) for attribute in SYNONYMS.get(name, (name,)) if attribute in element.attrib]
            places += [(child, "value") for child in element.findall("prop") if child.get("id") == name]
    for element, attribute in places:
        element.set(attribute, value)
    return len(places)


def changed_platform(path: Path, parameters: Mapping[str, str]) -> str:
    """The platform's text, fit to be kept in another folder."""
    try:
        root = ElementTree.parse(path).getroot()
    except ElementTree.ParseError as error:
        raise UserError(f"{path}: {error}") from None
    for parameter, value in parameters.items():
        if not assign(root, parameter, value):
            raise UserError(f"{path} has no attribute or <prop> {parameter} to set")
    for element in root.iter():
        for attribute, profile in element.items():
            if attribute == "file" or attribute.endswith("_file"):
                element.set(attribute, str(path.resolve().parent / profile))
    return ('<?xml version="1.0"?>\n<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">\n'
            f"{ElementTree.tostring(root).decode()}\n")
