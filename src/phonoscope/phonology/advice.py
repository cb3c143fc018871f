"""What to do differently, to turn the phone that was said into the one that was wanted."""

from phonoscope.phonology.differences import BACKNESS, HEIGHTS, traits_of
from phonoscope.phonology.ipa import segments

MOST_STEPS = 2

# By what is wanted, the most telling first.
_STEPS = {
    "manner": {
        "a stop": "stop the air completely, then let it go",
        "an affricate": "stop the air first, then let it hiss out",
        "a fricative": "keep the air flowing through a narrow gap",
        "a lateral fricative": "let the air hiss past the sides of your tongue",
        "a nasal": "let the air out through your nose",
        "an approximant": "leave a wide gap, so that nothing touches or hisses",
        "a lateral approximant": "touch with the tip of your tongue, and let air pass its sides",
        "a trill": "let the air make it vibrate",
        "a tap": "make one quick tap",
        "a click": "make it a click",
        "an implosive": "draw the air inwards",
    },
    "place": {
        "bilabial": "use both lips",
        "labiodental": "put your upper teeth on your lower lip",
        "dental": "put the tip of your tongue at your upper teeth",
        "alveolar": "bring the tip of your tongue to the ridge behind your upper teeth",
        "postalveolar": "draw your tongue back a little, behind the ridge of your gums",
        "alveolo-palatal": "raise the flat of your tongue, just behind the ridge of your gums",
        "retroflex": "curl the tip of your tongue back",
        "palatal": "raise the middle of your tongue to the roof of your mouth",
        "labial-velar": "round your lips, with the back of your tongue raised",
        "velar": "raise the back of your tongue",
        "uvular": "make it at the very back of your mouth",
        "pharyngeal": "tighten your throat",
        "glottal": "make it in your throat, with your mouth open",
    },
    "voice": {"voiced": "keep your voice buzzing", "voiceless": "use breath alone, with no voice"},
    "lips": {"rounded": "round your lips", "unrounded": "do not round your lips"},
    "rhotic": {"r-coloured": "curl your tongue as for r", "not r-coloured": "leave out the r"},
    "aspiration": {"aspirated": "add a puff of air", "unaspirated": "leave out the puff of air"},
    "glottis": {"ejective": "hold your breath, and pop it out", "plain": "keep breathing out"},
    "nose": {"nasalised": "let air through your nose too", "oral": "keep air out of your nose"},
    "length": {"long": "hold it longer", "short": "keep it shorter"},
}
_MOVES = {
    "height": (list(HEIGHTS), "close your mouth a little more", "open your mouth more"),
    "backness": (list(BACKNESS), "move your tongue forward", "draw your tongue back"),
}


def advice(heard: str, expected: str) -> str:
    """An instruction such as "round your lips", or nothing if no simple one will do."""
    found, wanted = segments(heard), segments(expected)
    said, meant = traits_of(found[0]), traits_of(wanted[0])
    if said["class"] != meant["class"]:
        return "keep your mouth open for it" if meant["class"] == "a vowel" else ""
    if len(wanted) != len(found) and meant["class"] == "a vowel":
        is_gliding = len(wanted) > len(found)
        return f"glide from {wanted[0]} to {wanted[-1]}" if is_gliding else "hold the vowel steady"
    steps = [
        less if scale.index(meant[name]) < scale.index(said[name]) else more
        for name, (scale, less, more) in _MOVES.items()
        if said.get(name) != meant.get(name)
    ]
    steps += [
        each[meant[name]]
        for name, each in _STEPS.items()
        if meant.get(name) in each and said[name] != meant[name]
    ]
    return ", and ".join(steps[:MOST_STEPS])
