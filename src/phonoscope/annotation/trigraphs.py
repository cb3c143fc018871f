"""Praat's backslash trigraphs for phonetic symbols, such as `\\sw` for ə."""

import re

_TABLE = r"""
'1 ˈ  '2 ˌ  '^ ◌́  'a '  'p ′  +v ◌̟  -^ ◌̄  -v ◌̠  .c ·  .f ˑ  0^ ◌̊  0v ◌̥  3v ◌̹
9- ʢ  9e ʕ  :^ ◌̈  :f ː  :v ◌̤  ?- ʡ  ?g ʔ  Dv ◌̻  G^ ʛ  N^ ◌̆  Nv ◌̪  O. ʘ  Oe ɶ  T( ◌̘
T) ◌̙  T^ ◌̝  Tv ◌̞  Uv ◌̺  ^9 ˁ  ^? ˀ  ^H ʱ  ^N ᵑ  ^Y ᶣ  ^^ ◌̂  ^f ᶠ  ^g ˠ  ^h ʰ  ^j ʲ  ^l ˡ
^m ᵐ  ^n ⁿ  ^s ˢ  ^w ʷ  ^x ˣ  ^y ʸ  ^| ↑  _u ‿  _| ↓  `^ ◌̀  a' á  a^ â  a` à  ab ɒ  ae æ
al α  ao å  ap ʼ  as ɑ  at ɐ  ay ɒ  a~ ã  a" ä  b^ ɓ  bc ʙ  be β  bf β  c, ç  c< č  cc ɕ  cf χ
ci χ  cn ◌̚  ct ɔ  cv ◌̜  d. ɖ  d^ ɗ  dh ð  e' é  e- ɘ  e< ě  e^ ê  e` è  ef ɛ  ep ε  er ɜ
e" ë  f. ɽ  f2 ϕ  ff ɸ  fh ɾ  fi φ  g^ ɠ  ga γ  gc ɢ  gf ɣ  gs ɡ  h- ħ  h^ ɦ  hc ʜ  hj ɧ  hr ˞
hs ʊ  ht ɥ  i' í  i- ɨ  i^ î  i` ì  ic ɪ  id ɿ  ir ʅ  i" ï  j- ɟ  j^ ʄ  jc ʝ  kb ɞ  l- ɬ  l. ɭ
l/ ł  lc ʟ  li ◌͡  lz ɮ  l~ ɫ  mj ɱ  ml ɰ  mt ɯ  n' ń  n. ɳ  n< ň  nc ɴ  ng ŋ  nj ɲ  nv ◌̯
n~ ñ  o' ó  o- ɵ  o/ ø  o: ő  o^ ô  o` ò  oe œ  o~ õ  o" ö  r. ɻ  rc ʀ  rh ɤ  ri ʁ  rl ɺ  rt ɹ
s. ʂ  s< š  sh ʃ  sr ɚ  sw ə  t. ʈ  tS ʧ  te θ  tf θ  ts ʦ  u' ú  u- ʉ  u: ű  u^ û  u` ù  uo ů
u" ü  v^ ◌̌  vs ʋ  vt ʌ  wt ʍ  y' ý  yc ʏ  yt ʎ  y" ÿ  z. ʐ  z< ž  zc ʑ  zh ʒ  |- ǂ  |1 ǀ
|2 ǁ  |f |  |v ◌̩  ~< ◌̴  ~^ ◌̃  ~v ◌̰
"""
_PAIRS = _TABLE.replace("◌", "").split()
TRIGRAPHS = dict(zip(_PAIRS[::2], _PAIRS[1::2], strict=True))


def expand_trigraphs(label: str) -> str:
    return re.sub(r"\\(..)", lambda match: TRIGRAPHS.get(match[1], match[0]), label)
