"""What each IPA symbol means, and the other ways in which people type it."""

TIE = "\u0361"

# Keys are in NFD. Only spellings with one reading belong here.
RESPELLINGS = {
    **{"g": "ɡ", "ǝ": "ə", "ә": "ə", "ӕ": "æ", "ε": "ɛ", "γ": "ɣ", "α": "ɑ", "φ": "ɸ", "ϕ": "ɸ"},
    **{"ꞵ": "β", "ꭓ": "χ", "ł": "ɬ", "ɩ": "ɪ", "ɷ": "ʊ", "ı": "i", "ȷ": "j", "ɼ": "r̝"},
    **{"ɚ": "ə˞", "ɝ": "ɜ˞", "ᵻ": "ɨ", "ᵿ": "ʉ", "!": "ǃ", "ʇ": "ǀ", "ʗ": "ǃ", "ʖ": "ǁ"},
    **{"ʧ": "t͡ʃ", "ʤ": "d͡ʒ", "ʦ": "t͡s", "ʣ": "d͡z", "ʨ": "t͡ɕ", "ʥ": "d͡ʑ", "ƛ": "t͡ɬ"},
    **{"ƥ": "ɓ̥", "ƭ": "ɗ̥", "ƙ": "ɠ\u0325", "ʠ": "ʛ̥"},
    **{"s\u030c": "ʃ", "z\u030c": "ʒ", "c\u030c": "t͡ʃ", "j\u030c": "d͡ʒ", "n\u0303": "ɲ"},
    **{":": "ː", "꞉": "ː", "∶": "ː", "·": "ˑ", "ˁ": "ˤ", "ʻ": "ʰ", "n~": "ɲ", "~": "\u0303"},
    **{"'": "ʼ", "’": "ʼ", "ꞌ": "ʼ", "′": "ʼ", "\u0313": "ʼ", "\u0315": "ʼ", "\u035c": TIE},
    **{"\u030a": "\u0325", "˳": "\u0325", "\u030d": "\u0329", "\u0311": "\u032f"},
    **{"\u0331": "\u0320", "˗": "\u0320", "˖": "\u031f", "˔": "\u031d", "˕": "\u031e"},
    **dict.fromkeys("\u200b\u200c\u200d\u2060\ufeff\u00ad◌", ""),
}

# Letters that PanPhon lacks keep their spelling and borrow the features of their nearest kin.
STAND_INS = {
    **{
        "ʡ": "ʔˤ",
        "ʜ": "ħ",
        "ʢ": "ʕ",
        "ⱱ": "ʋ",
        "ᶑ": "ɖˀ",
        "ꞎ": "ɭ̥",
        "‼": "ǃ",
        "ᴅ": "ɾ",
        "ᴀ": "a",
        "ᴇ": "e̞",
    },
    **{"ȶ": "tʲ", "ȡ": "dʲ", "ȵ": "nʲ", "ȴ": "lʲ", "ɿ": "z̩", "ʅ": "ʐ̩", "ʮ": "z̩ʷ", "ʯ": "ʐ̩ʷ"},
}

# The features that each mark sets. These follow PanPhon's table, in which no mark changes `back`.
MARKS: dict[str, dict[str, int]] = {
    "ː": {"long": 1},
    "\u0306": {"long": -1},
    "\u0325": {"voi": -1},
    "\u032c": {"voi": 1},
    "\u0329": {"syl": 1},
    "\u032f": {"syl": -1},
    "\u0318": {"tense": 1},
    "\u0319": {"tense": -1},
    "\u033a": {"distr": -1},
    "\u033c": {"lab": 1},
    "˞": {"ant": -1, "hi": 1, "round": 1},
    "ʷ": {"round": 1, "hi": 1},
    "ʲ": {"hi": 1},
    "ᶣ": {"hi": 1, "round": 1},
    "ˤ": {"lo": 1},
    "ˡ": {"lat": 1, "delrel": 1},
    **{mark: {"distr": 1} for mark in "\u032a\u033b"},
    **{mark: {"hi": 1} for mark in "ˠ\u0334"},
    **{mark: {"sg": 1} for mark in "ʰʱ\u0324"},
    **{mark: {"cg": 1} for mark in "ʼˀ\u0330"},
    **{mark: {"nas": 1} for mark in "\u0303ⁿᵐᵑᶮᶯᶬᶰ"},
    **{mark: {"delrel": 1} for mark in "ˢᶻᶴᶾᶿᶞˣᵡᶠᵛ"},
    # Finer than any feature: kept in the label, and without effect on the vector.
    **{mark: {} for mark in "\u031f\u0320\u0308\u033d\u031d\u031e\u031c\u0339\u031a"},
    **{mark: {} for mark in "\u0347\u0348\u0349\u0353\u0346\u034a\u034b\u034e\u032b"},
    **{mark: {} for mark in "ˑ˭ᵊᵃᵉⁱᵒᵘᶦᶷʸᵝʳʴʵʶᵇᵈᶢᵖᵗᵏᴱᴴ"},
    # Older field marks, likewise: a dot below is retroflex to an Indologist and emphatic to an
    # Arabist. Then a macron on a consonant, and small letters written above.
    **{mark: {} for mark in ["\u0323", "\u0304", *map(chr, range(0x363, 0x370))]},
}
# Prenasalisation, preaspiration and the like may also stand before their letter.
LEADING_MARKS = frozenset("ⁿᵐᵑᶮᶯᶬᶰʰʱˀʷʲᵊᵇᵈᶢᵖᵗᵏ")

# Modifier letters are typed in any order, and spelled in this one. Others stand before ʲ.
MARK_ORDER = "ʲᶣʷˠˤʰʱʼˀːˑ"

# Stress, intonation and syllable breaks are understood, and belong to no single phone.
PROSODY = frozenset("ˈˌ.‿↗↘")
# Tone has no feature, and stays in a label as it was typed.
TONE_LETTERS = frozenset("˥˦˧˨˩꜒꜓꜔꜕꜖⁰¹²³⁴⁵⁶⁷⁸⁹ꜛꜜ↑↓")
WITHIN_TONES = frozenset("ˀ⁻-")  # a glottal break, or the step from a tone to its sandhi form
TONE_ACCENTS = frozenset(
    "\u0300\u0301\u0302\u0304\u030b\u030c\u030f\u1dc4\u1dc5\u1dc6\u1dc7\u1dc8\u1dc9"
)
