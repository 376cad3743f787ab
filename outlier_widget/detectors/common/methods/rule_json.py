"""The rules of `ow.stats` as JSON. Only the classes listed here are ever built from a file."""

from dataclasses import fields
from typing import Any

from outlier_widget.stats.ellipsoids import DistanceRule, Ellipsoid
from outlier_widget.stats.outlyingness import OutlyingnessRule
from outlier_widget.stats.principal_components import PCOutRule, Phase
from outlier_widget.stats.scaling import Scaling

from ...stored import numbers_in, numbers_out

# Each class's name in the file, and a key for each of its fields in order.
_FORMS: dict[type, tuple[str, str]] = {
    DistanceRule: ("distance rule", "scaling ellipsoid cutoff"),
    Ellipsoid: ("whitening ellipsoid", "centre whitening"),
    OutlyingnessRule: ("outlyingness rule", "scaling directions medians cutoff"),
    PCOutRule: (
        "pcout rule",
        "scaling components shares component_scaling kurtosis_weights location scatter cutoff",
    ),
    Phase: ("pcout phase", "stretch full none"),
    Scaling: ("scaling", "centre factor"),
}
_BY_NAME = {name: (kind, keys) for kind, (name, keys) in _FORMS.items()}


def rule_out(rule: Any) -> Any:
    if type(rule) not in _FORMS:
        return numbers_out(rule)
    name, keys = _FORMS[type(rule)]
    parts = (rule_out(getattr(rule, field.name)) for field in fields(rule))
    return {"kind": name, **dict(zip(keys.split(), parts, strict=True))}


def rule_in(content: Any) -> Any:
    if not isinstance(content, dict):
        return numbers_in(content)[()]
    kind, keys = _BY_NAME[content["kind"]]
    return kind(*(rule_in(content[key]) for key in keys.split()))
