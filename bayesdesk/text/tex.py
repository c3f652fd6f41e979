"""Users' text in TeX."""

_TEX = str.maketrans(
    {
        **{sign: f"\\{sign}" for sign in "#$%&_{}"},
        **{sign: f"{sign}{{}}" for sign in "-'!?,"},  # or else pairs such as -- would join into one sign
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "`": r"\textasciigrave{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        '"': r"\texttt{\char34}",
        "\n": " ",
        "≤": r"\ensuremath{\leq}",
        "≥": r"\ensuremath{\geq}",
    }
)


def tex(text: str) -> str:
    """The text as TeX sets it, with nothing in it run as a command."""
    return text.translate(_TEX)
