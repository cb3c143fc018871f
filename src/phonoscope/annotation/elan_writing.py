"""Writing ELAN's .eaf files: a new document, or a copy of one in which only tiers have changed."""

import copy
import os
import re
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from urllib.parse import quote, unquote
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from phonoscope.annotation.elan import ROOT, Document
from phonoscope.annotation.tiers import Annotation, Tier
from phonoscope.errors import PhonoscopeError

_SCHEMA = {
    "xmlns:xsi": "http://www.w3.org/2001/XMLSchema-instance",
    "xsi:noNamespaceSchemaLocation": "http://www.mpi.nl/tools/elan/EAFv2.8.xsd",
}
# The schema fixes this order.
_PARTS = (
    "LICENSE",
    "HEADER",
    "TIME_ORDER",
    "TIER",
    "LINGUISTIC_TYPE",
    "LOCALE",
    "LANGUAGE",
    "CONSTRAINT",
)
_INCLUDED = "Included_In"
_INCLUDED_MEANING = (
    "Time alignable annotations within the parent annotation's time interval, gaps are allowed"
)
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def render(annotation: Annotation, *, path: Path, audio: Path | None) -> str:
    """Times are whole milliseconds. A new document links `audio`, so that ELAN opens it too."""
    folder, source = path.absolute().parent, annotation.source
    if not isinstance(source, Document):
        source = Document(_new_document(audio, folder), folder, 0, [])
    root = copy.deepcopy(source.root)
    _keep_links(root, source.folder, folder)
    changed = {tier.name for tier in source.tiers if tier not in annotation.tiers}
    if dependents := [t for t in annotation.tiers if t.kind == "symbolic" and t.parent in changed]:
        raise PhonoscopeError(
            f"Cannot write {path}: {dependents[0].name!r} depends on a changed tier"
        )
    _remove_tiers(root, changed)
    _add_tiers(root, [tier for tier in annotation.tiers if tier not in source.tiers], source.origin)
    ElementTree.indent(root, "    ")
    body = _NOT_XML.sub("\ufffd", ElementTree.tostring(root, encoding="unicode"))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{body}\n'


def _new_document(audio: Path | None, folder: Path) -> Element:
    date = datetime.now(UTC).isoformat(timespec="seconds")
    about = {"AUTHOR": "Phonoscope", "DATE": date, "FORMAT": "2.8", "VERSION": "2.8"}
    root = Element(ROOT, about | _SCHEMA)
    header = SubElement(root, "HEADER", MEDIA_FILE="", TIME_UNITS="milliseconds")
    if audio is not None:
        kind = "audio/x-wav" if audio.suffix.lower() == ".wav" else "audio/*"
        media = SubElement(
            header, "MEDIA_DESCRIPTOR", MEDIA_URL=audio.absolute().as_uri(), MIME_TYPE=kind
        )
        _link(media, "RELATIVE_MEDIA_URL", audio.absolute(), folder)
    return root


def _link(descriptor: Element, attribute: str, target: Path, folder: Path) -> None:
    if target.drive == folder.drive:
        relative = quote(os.fsencode(Path(os.path.relpath(target, folder)).as_posix()))
        descriptor.set(attribute, relative if relative.startswith("../") else f"./{relative}")


def _keep_links(root: Element, old_folder: Path, folder: Path) -> None:
    """A relative link that led to a file from the original must lead to it from the copy."""
    for descriptor in root.iterfind("HEADER/*") if old_folder != folder else ():
        for attribute in ("RELATIVE_MEDIA_URL", "RELATIVE_LINK_URL"):
            target = old_folder / unquote(descriptor.get(attribute, ""))
            if os.path.isfile(target):  # noqa: PTH113 (never raises, whatever the name)
                _link(descriptor, attribute, target, folder)


def _remove_tiers(root: Element, names: set[str]) -> None:
    def used_slots() -> set[str | None]:
        timed = root.iter("ALIGNABLE_ANNOTATION")
        return {each.get(f"TIME_SLOT_REF{edge}") for each in timed for edge in (1, 2)}

    before = used_slots()
    root[:] = [part for part in root if part.tag != "TIER" or part.get("TIER_ID") not in names]
    freed, order = before - used_slots(), _part(root, "TIME_ORDER")
    order[:] = [slot for slot in order if slot.get("TIME_SLOT_ID") not in freed]


def _add_tiers(root: Element, tiers: Sequence[Tier], origin: int) -> None:
    order = _part(root, "TIME_ORDER")
    slot_numbers, numbers = _unused(root, "TIME_SLOT_ID"), _unused(root, "ANNOTATION_ID")
    ends: list[tuple[int, Element, str]] = []
    for tier in tiers:
        about = {"TIER_ID": tier.name, "PARENT_REF": tier.parent, "PARTICIPANT": tier.speaker}
        about["LINGUISTIC_TYPE_REF"] = _linguistic_type(root, is_dependent=bool(tier.parent))
        element = _insert(root, Element("TIER", {k: v for k, v in about.items() if v is not None}))
        for entry in tier.entries:
            start, end = (round(time * 1000) - origin for time in (entry.start, entry.end))
            # ELAN leaves gaps where Praat has blanks, has no points, and starts at its origin.
            if entry.text and end >= 0:
                timed = SubElement(SubElement(element, "ANNOTATION"), "ALIGNABLE_ANNOTATION")
                timed.set("ANNOTATION_ID", f"a{next(numbers)}")
                SubElement(timed, "ANNOTATION_VALUE").text = entry.text
                start = max(start, 0)
                ends += [
                    (start, timed, "TIME_SLOT_REF1"),
                    (max(end, start + 1), timed, "TIME_SLOT_REF2"),
                ]
    for milliseconds, timed, attribute in sorted(ends, key=lambda end: end[0]):
        timed.set(attribute, name := f"ts{next(slot_numbers)}")
        SubElement(order, "TIME_SLOT", TIME_SLOT_ID=name, TIME_VALUE=str(milliseconds))
    if ends:
        _sort_slots(order)
        header = _part(root, "HEADER")
        if (last := header.find("PROPERTY[@NAME='lastUsedAnnotationId']")) is None:
            last = SubElement(header, "PROPERTY", NAME="lastUsedAnnotationId")
        last.text = str(next(numbers) - 1)


def _sort_slots(order: Element) -> None:
    """By time. One that has none stays after the slot that it followed."""
    time, times = 0.0, {}
    for slot in order:
        times[slot] = time = float(slot.get("TIME_VALUE", time))
    order[:] = sorted(order, key=times.__getitem__)


def _unused(root: Element, attribute: str) -> Iterator[int]:
    names = [each.get(attribute, "") for each in root.iter()]
    names.append(
        root.findtext("HEADER/PROPERTY[@NAME='lastUsedAnnotationId']", "") * ("ANN" in attribute)
    )
    return count(1 + max(map(int, re.findall(r"\d{1,18}", " ".join(names))), default=0))


def _linguistic_type(root: Element, *, is_dependent: bool) -> str:
    name = "phonoscope-included" if is_dependent else "phonoscope"
    if root.find(f"LINGUISTIC_TYPE[@LINGUISTIC_TYPE_ID='{name}']") is None:
        about = {
            "LINGUISTIC_TYPE_ID": name,
            "GRAPHIC_REFERENCES": "false",
            "TIME_ALIGNABLE": "true",
        }
        _insert(
            root,
            Element(
                "LINGUISTIC_TYPE", about | ({"CONSTRAINTS": _INCLUDED} if is_dependent else {})
            ),
        )
    if is_dependent and root.find(f"CONSTRAINT[@STEREOTYPE='{_INCLUDED}']") is None:
        _insert(root, Element("CONSTRAINT", STEREOTYPE=_INCLUDED, DESCRIPTION=_INCLUDED_MEANING))
    return name


def _part(root: Element, tag: str) -> Element:
    found = root.find(tag)
    return _insert(root, Element(tag)) if found is None else found


def _insert(root: Element, part: Element) -> Element:
    earlier = _PARTS[: _PARTS.index(part.tag) + 1]
    root.insert(max((i + 1 for i, each in enumerate(root) if each.tag in earlier), default=0), part)
    return part
