"""What the rules ask about the words around a match."""

import re

Found = re.Match[str]

REACH = 60  # characters
# After a dot that may only shorten a word, these begin a new sentence.
OPENERS = (
    "A|After|All|An|And|Are|As|At|Be|Bring|But|By|Call|Can|Come|Did|Do|Does|Don't|For|From|He|Her"
    "|Here|His|How|However|I|If|In|Is|It|Its|Let|Many|Most|My|No|Not|Now|On|One|Our|Please|See|She"
    "|So|Some|Take|Thank|Thanks|That|The|Their|Then|There|These|They|This|Those|To|Turn|We|What"
    "|When|Where|Which|While|Who|Why|Yes|You|Your"
)


def before(found: Found) -> str:
    return found.string[max(0, found.start() - REACH) : found.start()]


def after(found: Found) -> str:
    return found.string[found.end() : found.end() + REACH]


def follows(found: Found, pattern: str, flags: int = re.I) -> bool:
    """Whether whole words that match `pattern` come just before."""
    return bool(re.search(rf"(?<!\w)(?:{pattern}) ?$", before(found), flags))


def stop(found: Found, *, before_names: bool = False) -> str:
    """The match's last dot, if it also ends a sentence. Some words are often followed by a name."""
    opener = rf"(?:{OPENERS})\b(?!\.)" if before_names else "[A-Z]"
    is_end = re.match(rf"""["')]*(?:$| - | ["(]?{opener})""", after(found))
    return "." if found[0].endswith(".") and is_end else ""


def letter_names(letters: str) -> str:
    """Single letters are said by name, but for A, which is also the article."""
    return " ".join("eigh" if each in "aA" else each for each in letters if each.isalpha())
