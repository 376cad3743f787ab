"""Rewrites the content of a version 1 limits file as version 2, with the same flags."""

from typing import Any

import numpy as np

from ...detectors.stored import Json, numbers_in


def upgraded(content: Json) -> Json:
    plain = _unwrapped(content)
    new = _of_images(plain["images"]) if "images" in plain else _of_table(plain)
    return new | {"accepted": [], "fit": new["fit"] | {"infinities": {}}}


def _of_table(old: Json) -> Json:
    fit = old["fit"]
    methods = {method["name"]: method for method in fit["methods"]}
    rules = {"scales": fit["scaler"], "robust_distance": fit["model"], "methods": methods}
    kinds: Json = {"categories": [], "dates": [], "durations": [], "wraps": {}}
    return old | {"for": "table", "kinds": kinds, "fit": rules}


def _of_images(old: Json) -> Json:
    lower, upper = (numbers_in(old["bounds"][side]).T for side in ("lower", "upper"))
    for rule in filter(None, [*old["rule"]["by_group"], *old["rule"]["pooled"]]):
        rule |= {"bars_are_rare": False, "black": "zeros"}
        rule["edges"].append("inf")  # nothing was "grainy"
        rule["typical_faults"].append(0)
        for neighbours in filter(None, (rule["look"], rule["content"])):
            neighbours["same"] = 0  # an image seen again was its own neighbour
    if (extractor := old["options"].get("extractor")) and extractor["kind"] == "pretrained":
        extractor["first_token"] = True
    return {
        "for": "images",
        "settings": {"by": old["by"]},
        "groups": old["groups"],
        "columns": [
            {"name": name, "lower": low.tolist(), "upper": high.tolist()}
            for name, low, high in zip(old["names"], lower, upper, strict=True)
        ],
        "reading": {
            **{name: old[name] for name in ("ranges", "display_ranges", "options")},
            "embedding_length": _embedding_length(old["rule"]["pooled"][0]),
            "has_boxes": old["rule"]["pooled"][1] is not None,
        },
        "fit": {"review_score": old["rule"]},
    }


def _embedding_length(rule: Json | None) -> int | None:
    content = rule and rule["content"]
    return int(np.shape(content["reference"])[1]) if content else None


def _unwrapped(value: Any) -> Any:
    """Version 1 wrapped each array in "array", and each object's keys in "fields"."""
    if isinstance(value, list):
        return [_unwrapped(part) for part in value]
    if not isinstance(value, dict):
        return value
    if value.keys() == {"array"}:
        return value["array"]
    if value.keys() == {"kind", "fields"}:
        return {"kind": value["kind"], **_unwrapped(value["fields"])}
    return {key: _unwrapped(part) for key, part in value.items()}
