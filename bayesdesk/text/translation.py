"""Marks messages for translation by gettext. A message is a whole sentence or label, with named fields."""

import gettext

# Menus and tables of names are translated as their modules load, so a catalogue must be in place before that.
catalogue: gettext.NullTranslations = gettext.NullTranslations()


def tr(message: str, /, **fields: object) -> str:
    """The message in the user's language, with its fields filled in as by `str.format`."""
    return catalogue.gettext(message).format(**fields)


def trn(singular: str, plural: str, count: int, /, **fields: object) -> str:
    """Likewise, in the form that suits the number, which is the field `count`."""
    return catalogue.ngettext(singular, plural, count).format(count=count, **fields)
