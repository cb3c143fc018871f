"""Shortened words. Their dot is kept only where it also ends the sentence."""

import re

from phonoscope.text.everyday.context import OPENERS, Found, after, follows, letter_names, stop
from phonoscope.text.numbers import Rule


def _table(pairs: str) -> dict[str, str]:
    return dict(pair.replace("_", " ").split(":") for pair in pairs.split())


BEFORE_A_NAME = _table("""
    Gen:General Col:Colonel Maj:Major Capt:Captain Lt:Lieutenant Sgt:Sergeant Cpl:Corporal
    Pvt:Private Adm:Admiral Cmdr:Commander Gov:Governor Sen:Senator Rep:Representative
    Pres:President Rev:Reverend Fr:Father Hon:Honorable Det:Detective Supt:Superintendent
    Mt:Mount Ft:Fort Mx:mix Messrs:messers Mme:Madame""")
BEFORE_A_NUMBER = _table("""
    no:number nos:numbers p:page pp:pages pg:page fig:figure figs:figures vol:volume vols:volumes
    ch:chapter chap:chapter sec:section art:article para:paragraph eq:equation ver:version
    ext:extension tel:telephone apt:apartment ste:suite rm:room fl:floor est:established c:circa
    ca:circa ref:reference ep:episode op:opus""")
# These are no words as they stand, so they need no dot.
ANYWHERE = _table("""
    Inc:Incorporated Ltd:Limited Corp:Corporation Bros:Brothers Jr:Junior Sr:Senior Esq:Esquire
    Ave:Avenue Blvd:Boulevard Rd:Road Ln:Lane Hwy:Highway Pkwy:Parkway Rte:Route Bldg:Building
    Dept:Department dept:department Univ:University Assn:Association Govt:Government
    govt:government approx:approximately Approx:Approximately misc:miscellaneous asst:assistant
    Asst:Assistant mgr:manager Mgr:Manager appt:appointment acct:account avg:average Avg:Average
    qty:quantity intl:international Intl:International Attn:Attention hrs:hours yrs:years
    mins:minutes lbs:pounds tbsp:tablespoon tsp:teaspoon Mtn:Mountain pkg:package""")
WITH_A_DOT = _table("""
    Co:Company Ct:Court Pl:Place Sq:Square Ter:Terrace Assoc:Association Inst:Institute
    incl:including excl:excluding esp:especially est:estimated cf:compare viz:namely ed:edition
    max:maximum min:minimum temp:temperature Calif:California Fla:Florida Apt:Apartment
    apt:apartment dist:district natl:national mfg:manufacturing wk:week yr:year""")
SLASHED = _table("w/o:without w/:with c/o:care_of and/or:and_or N/A:N_eigh n/a:N_eigh b/c:because")
TITLE_OR_ROAD = {"St": ("Saint", "Street"), "Dr": ("Doctor", "Drive")}


def _title_or_road(found: Found) -> str:
    title, road = TITLE_OR_ROAD[found[1]]
    is_named = follows(found, r"[A-Z][a-z]+|\d+(?:st|nd|rd|th)", 0)
    is_address = follows(found, r"(?:\d+|on|at|down|along|onto|off|of|and)(?: [A-Z\d]\w+){1,3}", 0)
    has_name = re.match(rf" (?!(?:{OPENERS}|North|South|Apt|Suite)\b)[A-Z]", after(found))
    if not is_named:
        has_name = re.match(" [A-Z]", after(found))
    if has_name and not (is_address and not follows(found, r"\w+day|Mount|Mt|Port|Fort")):
        return title
    return (road if is_named or found[1] == "St" else title) + stop(
        found, before_names=is_address and bool(has_name)
    )


def _shortened(found: Found) -> str:
    word = found[0].removesuffix(".")
    is_road = word in ("Ave", "Blvd", "Rd", "Ln", "Pkwy", "Ct", "Pl", "Sq", "Ter")
    return (ANYWHERE | WITH_A_DOT)[word] + stop(found, before_names=not is_road)


def _dotted(found: Found) -> str:
    if found[0].lower().startswith(("e.g", "i.e")):
        return found[0]
    return letter_names(found[0]) + stop(found, before_names=True)


def _initial(found: Found) -> str:
    """J. Smith is one name, but plan B. Call is two sentences."""
    is_end = stop(found, before_names=True) or follows(found, LABELLED)
    return letter_names(found[1]) + ("." if is_end and stop(found) else "")


LABELLED = (
    "plan|vitamins?|grade|type|option|section|appendix|gate|terminal|row|block|class|group|part"
    "|exhibit|model|letter|point|figure|table|series|platform|building|hepatitis|size|team|an"
)
RULES: list[Rule] = [
    (r"\b(St|Dr)\b\.?", _title_or_road),
    (
        rf"\b({'|'.join(BEFORE_A_NAME)})\.(?= [A-Z])|\b(Mt|Sgt|Lt|Capt)(?= [A-Z])",
        lambda m: BEFORE_A_NAME[m[1] or m[2]],
    ),
    (
        rf"(?<![\w.'])(?!no\. \d+ (?:[a-z]+s|people)\b|[CP]\.)((?i:{'|'.join(BEFORE_A_NUMBER)}))"
        r"\. ?#?(?=\d|(?:zero|one|two|three|four|five|six|seven|eight|nine)\b)",
        lambda m: BEFORE_A_NUMBER[m[1].lower()],
    ),
    (rf"\b({'|'.join(ANYWHERE)})\b(?! Maria)\.?", _shortened),
    (
        rf"\b((?=[A-Z])(?:{'|'.join(WITH_A_DOT)}))\.|\b(?:{'|'.join(WITH_A_DOT)})\.(?=,| [a-z\d$])",
        _shortened,
    ),
    (rf"(?<![\w/])({'|'.join(SLASHED)})(?![\w/])", lambda m: SLASHED[m[1]]),
    (r"\b(his|he|him|yes|on|either|Mr\.?)/(?=[A-Za-z])", lambda m: f"{m[1]} or"),
    (r"(?<=[a-z] )v\.(?= [A-Z])", lambda found: "versus"),
    (r"\bet al\.", lambda found: "and others" + stop(found)),
    (r"\bPh\.? ?D\b\.?", lambda found: "P H D" + stop(found, before_names=True)),
    (r"(?<![\w.])(?:[A-Za-z]\.){1,6}[A-Za-z]\b\.?", _dotted),
    (r"(?<![\w.'°-])([A-HJ-Z])\.(?= )", _initial),
    (rf"((?i:\b(?:{LABELLED}))|\d) ?A\b(?!')", lambda found: f"{found[1]} eigh"),
    (r"(?<=[a-z,] )A(?=[.,;:?!+)]|$|'?s\b| (?:and|or|to|is|was|in)\b)", lambda found: "eigh"),
]
