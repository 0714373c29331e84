"""People's words in LaTeX, and the standalone document that can set their letters."""

import re
import unicodedata
from collections.abc import Iterator

from acquisition.corpus.cleaning import one_line

ESCAPES = str.maketrans(
    {mark: f"\\{mark}" for mark in "#$%&_{}"}
    | {
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "`": r"\textasciigrave{}",
        '"': r"\textquotedbl{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
    }
)
LIGATURE = re.compile(r"([-,'])(?=\1)")
BEYOND_PDFLATEX = re.compile(
    r"[^\n -~\xa1-\u0125\u0128-\u0137\u0139-\u013e\u0141-\u0148\u014a-\u0165\u0168-\u017e"
    r"\u2013\u2014\u2018-\u201a\u201c-\u201e\u2022\u2026\u20ac]"
)
CJK = ("CJK", "HIRAGANA", "KATAKANA", "HANGUL", "FULLWIDTH", "HALFWIDTH", "IDEOGRAPHIC")
CJK_FONTS = ("{Noto Sans CJK SC}", "{WenQuanYi Micro Hei}")
SCRIPT_TAGS = {
    "GUJARATI": "gujr",
    "GURMUKHI": "guru",
    "KANNADA": "knda",
    "KHMER": "khmr",
    "MALAYALAM": "mlym",
    "MYANMAR": "mymr",
    "ORIYA": "orya",
    "SYRIAC": "syrc",
    "TAMIL": "taml",
}
"""Letters join by their script's OpenType tag. Most others' is the start of the script's name."""
DOCUMENT = r"""%(program)s\documentclass[border=4pt]{standalone}
\usepackage{iftex}
\iftutex
  \usepackage{fontspec}%(fonts)s
\else
  \usepackage[T1]{fontenc}
  \usepackage{lmodern}%(codes)s
\fi
\usepackage{tikz}
\begin{document}%%
%(body)s%%
\end{document}
"""
WITH_FALLBACKS = r"""
  \RequireLuaTeX
  \usepackage[english, bidi=basic]{babel}
  %% Those of these fonts that are installed give the letters that Latin Modern lacks.
  \directlua{fallbacks = {}}
  \newcommand\fallback[2][dflt]{\IfFontExistsTF{#2}
    {\directlua{table.insert(fallbacks, "#2:mode=harf;script=#1")}}{}}
  %s
  \directlua{luaotfload.add_fallback("others", fallbacks)}
  \setsansfont{Latin Modern Sans}[RawFeature={fallback=others}]"""


def as_text(words: str) -> str:
    escaped = unicodedata.normalize("NFC", one_line(words)).translate(ESCAPES)
    return LIGATURE.sub(r"\1\\/", escaped)


def document(body: str) -> str:
    """Any LaTeX sets Latin letters. Others need LuaLaTeX, and pdfLaTeX prints their codes."""
    parts = {"program": "", "fonts": "", "codes": "", "body": body}
    if others := sorted(set(BEYOND_PDFLATEX.findall(body))):
        fonts = (rf"\fallback{font}" for font in dict.fromkeys(_fonts(others)))
        codes = (f"{ord(one):04X}" for one in others)
        parts["program"] = "% !TEX program = lualatex\n"
        parts["fonts"] = WITH_FALLBACKS % "\n  ".join(fonts)
        parts["codes"] = "".join(f"\n  \\DeclareUnicodeCharacter{{{x}}}{{[U+{x}]}}" for x in codes)
    return DOCUMENT % parts


def _fonts(characters: list[str]) -> Iterator[str]:
    """Each fallback's arguments. Noto's font and a letter's Unicode name both name its script."""
    yield "{Noto Sans}"
    for one in characters:
        script = re.split("[ -]", unicodedata.name(one, ""))[0]
        if script in CJK:
            yield from CJK_FONTS
        elif one.isalpha() and script and script not in ("LATIN", "GREEK", "CYRILLIC"):
            yield f"[{SCRIPT_TAGS.get(script, script[:4].lower())}]{{Noto Sans {script.title()}}}"
        elif unicodedata.category(one) == "So":
            yield "{Noto Color Emoji}"
    yield "{DejaVu Sans}"
