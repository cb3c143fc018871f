"""Reading ELAN's .eaf files. The document is kept, so that writing it again loses nothing."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from urllib.parse import unquote
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np

from phonoscope.annotation.segment import Segment
from phonoscope.annotation.tiers import Annotation, NotLabelsError, Tier
from phonoscope.errors import PhonoscopeError
from phonoscope.files import read_text

ROOT = "ANNOTATION_DOCUMENT"

Span = tuple[float, float]


@dataclass(frozen=True)
class Document:
    """
    Attributes:
        origin: The millisecond of the recording at which ELAN's clock starts.
        tiers: As they were read.
    """

    root: Element
    folder: Path
    origin: int
    tiers: list[Tier]


def read(path: Path, audio: Path | None = None) -> Annotation:
    """Times are those of `audio`, or else of the first recording that the file links to."""
    text = read_text(path).lstrip()
    if ROOT not in text:
        raise NotLabelsError(f"{path} is not an ELAN file")
    try:
        parser = ElementTree.XMLParser(
            target=ElementTree.TreeBuilder(insert_comments=True, insert_pis=True)
        )
        root = ElementTree.fromstring(text, parser)
        origin = _origin(root, audio or path)
        known = {
            slot.attrib["TIME_SLOT_ID"]: (float(slot.attrib["TIME_VALUE"]) + origin) / 1000
            for slot in root.iter("TIME_SLOT")
            if "TIME_VALUE" in slot.attrib
        }
        seconds = dict(known)
        spans: dict[str, Span] = {}
        for tier in _parents_first(root):
            spans |= _timed_spans(tier, seconds) | _symbolic_spans(tier, spans)
        tiers = [_tier(tier, spans, known) for tier in root.iter("TIER")]
    except (ElementTree.ParseError, ValueError, KeyError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise PhonoscopeError(f"{path} is a damaged ELAN file: {cause}") from None
    document = Document(root, path.absolute().parent, origin, tiers)
    return Annotation(tiers, 0, max(known.values(), default=0), document)


def _origin(root: Element, audio: Path) -> int:
    def distance(media: Element) -> tuple[bool, bool, bool]:
        name = PurePosixPath(unquote(media.get("MEDIA_URL", "")))
        return (
            name.name != audio.name,
            "audio" not in media.get("MIME_TYPE", ""),
            name.stem != audio.stem,
        )

    nearest = min(root.iter("MEDIA_DESCRIPTOR"), key=distance, default=Element(""))
    return int(nearest.get("TIME_ORIGIN") or 0)


def _parents_first(root: Element) -> Iterator[Element]:
    waiting, done = list(root.iter("TIER")), {None}
    while waiting:
        ready = [tier for tier in waiting if tier.get("PARENT_REF") in done] or waiting
        yield from ready
        done |= {tier.get("TIER_ID") for tier in ready}  # type: ignore[misc]
        waiting = [tier for tier in waiting if tier not in ready]


def _slots(annotation: Element) -> tuple[str, str]:
    return annotation.attrib["TIME_SLOT_REF1"], annotation.attrib["TIME_SLOT_REF2"]


def _timed_spans(tier: Element, seconds: dict[str, float]) -> dict[str, Span]:
    """A slot without a time gets one in `seconds`, evenly between its neighbours, as in ELAN."""
    slots = {a.attrib["ANNOTATION_ID"]: _slots(a) for a in tier.iter("ALIGNABLE_ANNOTATION")}
    order = list(dict.fromkeys(slot for pair in slots.values() for slot in pair))
    if not seconds.keys() >= set(order):
        timed = {place: seconds[slot] for place, slot in enumerate(order) if slot in seconds} or {
            0: 0
        }
        times = np.interp(range(len(order)), list(timed), list(timed.values()))
        seconds.update(zip(order, times.tolist(), strict=True))
    return {name: (seconds[first], seconds[last]) for name, (first, last) in slots.items()}


def _symbolic_spans(tier: Element, spans: Mapping[str, Span]) -> dict[str, Span]:
    children = defaultdict(list)
    for annotation in tier.iter("REF_ANNOTATION"):
        children[annotation.attrib["ANNOTATION_REF"]].append(annotation.attrib["ANNOTATION_ID"])
    found: dict[str, Span] = {}
    for parent, names in children.items():
        edges = np.linspace(*spans[parent], len(names) + 1).tolist()
        found |= {name: (edges[index], edges[index + 1]) for index, name in enumerate(names)}
    return found


def _tier(tier: Element, spans: Mapping[str, Span], known: Mapping[str, float]) -> Tier:
    annotations = [each for each in tier.iterfind("ANNOTATION/*") if isinstance(each.tag, str)]
    entries = [
        Segment(each.findtext("ANNOTATION_VALUE", ""), *spans[each.attrib["ANNOTATION_ID"]])
        for each in annotations
    ]
    is_symbolic = tier.find("ANNOTATION/REF_ANNOTATION") is not None
    untimed = (
        f"the time slot {slot} of {entry.text!r}, near {entry.start:.3f} s"
        for each, entry in zip(() if is_symbolic else annotations, entries, strict=False)
        for slot in _slots(each)
        if slot not in known
    )
    return Tier(
        tier.attrib["TIER_ID"],
        entries,
        "symbolic" if is_symbolic else "intervals",
        tier.get("PARENT_REF"),
        tier.get("PARTICIPANT") or None,
        next(untimed, ""),
    )
