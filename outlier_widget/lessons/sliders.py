"""The lessons' sliders, each beside a box that shows its number and takes a typed one."""

import re
from contextlib import suppress
from fractions import Fraction
from typing import Any

import ipywidgets as widgets

# A browser's own readout would take "40%" for 40 and "1,250" for 1, and tell the kernel only that.
LOOK = {"readout": False, "style": {"description_width": "initial"}}
NUMBER = re.compile(r"([-+]?[\d.,]*\d\.?(?:e[-+]?\d+|/[1-9]\d*)?)(%|°|[a-z]*)")
THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?")


def counter(name: str, value: int, low: int, high: int) -> Any:
    """A slider of whole numbers. One of percentages has "(%)" at the end of its name."""
    return widgets.IntSlider(value, low, high, description=name, readout_format=",d", **LOOK)


class Slider(widgets.FloatSlider):  # type: ignore[misc]
    """A slider of decimals, whose `shown` is exactly the number beside it."""

    def __init__(self, name: str, value: float, low: float, high: float, decimals: int) -> None:
        self.decimals = decimals
        look = {"description": name, "readout_format": f",.{max(decimals, 0)}f", **LOOK}
        super().__init__(value, min=low, max=high, step=10.0**-decimals, **look)

    @property
    def shown(self) -> float:
        return round(float(self.value), self.decimals)


def meant(text: str, slider: Any) -> float:
    """The value that a person means by "40%", "0,4", "2/5", "1,250" or "−3". Else a ValueError."""
    parts = NUMBER.fullmatch("".join(text.lower().replace("−", "-").split()))
    if parts is None:
        raise ValueError(text)
    digits, percent = parts[1], parts[2] in ("%", "percent")
    number = float(Fraction(digits.replace(",", "" if THOUSANDS.fullmatch(digits) else ".")))
    if slider.description.endswith("(%)"):
        return 100 * number if 0 < number < 1 and not percent else number
    of_shares = slider.min >= 0 and slider.max <= 1
    if of_shares and (percent or number >= 2):  # 40 is no share, and 1.1 is a slip
        return number / 100
    return number


def with_entry(slider: Any) -> Any:
    """The kernel writes the box, so it never disagrees with the lesson's other numbers."""
    entry = widgets.Text(continuous_update=False)

    def shown() -> str:
        value = getattr(slider, "shown", slider.value)
        return format(value, slider.readout_format).replace("-", "−")

    def show(_: object = None) -> None:
        entry.value = shown()

    def take(_: object) -> None:
        if entry.value != shown():
            with suppress(ValueError, OverflowError):
                slider.value = round(meant(entry.value, slider), getattr(slider, "decimals", 0))
            show()

    slider.observe(show, "value")
    entry.observe(take, "value")
    show()
    widest = max(len(format(end, slider.readout_format)) for end in (slider.min, slider.max))
    entry.layout.width = f"{max(widest, 4) + 3}ch"
    return widgets.HBox([slider, entry]).add_class("lesson-slider")
