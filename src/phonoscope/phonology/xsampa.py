"""X-SAMPA, with the two extra letters of Czech SAMPA."""

import re
import unicodedata

from phonoscope.phonology.ipa import USUALLY_TIED, UnknownPhoneError
from phonoscope.phonology.symbols import TIE

_TABLE = r"""
A ɑ  B β  C ç  D ð  E ɛ  F ɱ  G ɣ  H ɥ  I ɪ  J ɲ  K ɬ  L ʎ  M ɯ  N ŋ  O ɔ  P ʋ  Q ɒ  R ʁ  S ʃ
T θ  U ʊ  V ʌ  W ʍ  X χ  Y ʏ  Z ʒ  @ ə  { æ  } ʉ  1 ɨ  2 ø  3 ɜ  4 ɾ  5 ɫ  6 ɐ  7 ɤ  8 ɵ  9 œ
& ɶ  ? ʔ  h\ ɦ  j\ ʝ  l\ ɺ  p\ ɸ  r\ ɹ  s\ ɕ  v\ ʋ  x\ ɧ  z\ ʑ  B\ ʙ  G\ ɢ  H\ ʜ  I\ ᵻ  J\ ɟ
K\ ɮ  L\ ʟ  M\ ɰ  N\ ɴ  O\ ʘ  R\ ʀ  U\ ᵿ  X\ ħ  @\ ɘ  3\ ɞ  ?\ ʕ  <\ ʢ  >\ ʡ  !\ ǃ  |\ ǀ
|\|\ ǁ  =\ ǂ  P\ r̝  Q\ r̝̊  d` ɖ  l` ɭ  n` ɳ  r` ɽ  r\` ɻ  s` ʂ  t` ʈ  z` ʐ  ` ˞
b_< ɓ  d_< ɗ  g_< ɠ  G\_< ʛ  J\_< ʄ  p_< ƥ  t_< ƭ  k_< ƙ
: ː  :\ ˑ  ' ʲ  _j ʲ  _h ʰ  _w ʷ  _G ˠ  _?\ ˤ  _> ʼ  _n ⁿ  _l ˡ
~ ◌̃  _~ ◌̃  = ◌̩  _= ◌̩  _^ ◌̯  _0 ◌̥  _v ◌̬  _t ◌̤  _k ◌̰  _N ◌̼  _d ◌̪  _a ◌̺  _m ◌̻
_O ◌̹  _c ◌̜  _+ ◌̟  _- ◌̠  _" ◌̈  _x ◌̽  _e ◌̴  _r ◌̝  _o ◌̞  _A ◌̘  _q ◌̙  _} ◌̚  _X ◌̆
" ˈ  % ˌ  . .  _T ˥  _H ˦  _M ˧  _L ˨  _B ˩  _R ˩˥  _F ˥˩  _/ ˩˥  _\ ˥˩  ^ ꜛ  ! ꜜ
"""
_PAIRS = _TABLE.split()
_SYMBOLS = {
    **{letter: letter for letter in "abcdefghijklmnopqrstuvwxyz"},
    **dict(zip(_PAIRS[::2], _PAIRS[1::2], strict=True)),
    "_": TIE,
    TIE: TIE,
    **{f"_{number}": tone for number, tone in enumerate("¹²³⁴⁵⁶", 1)},
}
_LONGEST_FIRST = re.compile(
    "|".join([*map(re.escape, sorted(_SYMBOLS, key=len, reverse=True)), "."]), re.DOTALL
)


# In `k_x` or `p_p\\`, what follows the underscore may be a letter or a diacritic.
_TIED = re.compile(r"([A-Za-z][\\`]?)_([A-Za-z][\\`]?)")


def _tie(match: re.Match[str]) -> str:
    pair = "".join(_SYMBOLS.get(symbol, "?") for symbol in match.groups()).replace("g", "ɡ")
    return (
        TIE.join(match.groups()) if unicodedata.normalize("NFD", pair) in USUALLY_TIED else match[0]
    )


def xsampa_to_ipa(label: str) -> str:
    symbols = _LONGEST_FIRST.findall(_TIED.sub(_tie, label.strip()))
    for symbol in symbols:
        if symbol not in _SYMBOLS:
            raise UnknownPhoneError(f"'{label}' is not X-SAMPA: {symbol!r} is not understood")
    return "".join(_SYMBOLS[symbol] for symbol in symbols)
