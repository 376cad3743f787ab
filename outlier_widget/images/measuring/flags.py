"""The names of the image statistics, and flags that choose among them."""

from enum import Flag, auto


class ImageStats(Flag):
    """Which statistics to compute. Combine members with `|`."""

    NONE = 0

    DIMENSION_OFFSET_X = auto()
    DIMENSION_OFFSET_Y = auto()
    DIMENSION_WIDTH = auto()
    DIMENSION_HEIGHT = auto()
    DIMENSION_CHANNELS = auto()
    DIMENSION_SIZE = auto()
    DIMENSION_ASPECT_RATIO = auto()
    DIMENSION_DEPTH = auto()
    DIMENSION_CENTER = auto()
    DIMENSION_DISTANCE_CENTER = auto()
    DIMENSION_DISTANCE_EDGE = auto()
    DIMENSION_INVALID_BOX = auto()

    PIXEL_MEAN = auto()
    PIXEL_STD = auto()
    PIXEL_VAR = auto()
    PIXEL_SKEW = auto()
    PIXEL_KURTOSIS = auto()
    PIXEL_ENTROPY = auto()
    PIXEL_MISSING = auto()
    PIXEL_ZEROS = auto()
    PIXEL_HISTOGRAM = auto()

    VISUAL_BRIGHTNESS = auto()
    VISUAL_CONTRAST = auto()
    VISUAL_DARKNESS = auto()
    VISUAL_SHARPNESS = auto()
    VISUAL_PERCENTILES = auto()

    HASH_XXHASH = auto()
    HASH_PHASH = auto()
    HASH_PHASH_D4 = auto()
    HASH_DHASH = auto()
    HASH_DHASH_D4 = auto()

    DIMENSION_BASIC = (
        DIMENSION_WIDTH | DIMENSION_HEIGHT | DIMENSION_CHANNELS | DIMENSION_ASPECT_RATIO
    )
    DIMENSION_OFFSET = DIMENSION_OFFSET_X | DIMENSION_OFFSET_Y
    DIMENSION_POSITION = DIMENSION_CENTER | DIMENSION_DISTANCE_CENTER | DIMENSION_DISTANCE_EDGE
    DIMENSION = (
        DIMENSION_BASIC
        | DIMENSION_OFFSET
        | DIMENSION_POSITION
        | DIMENSION_SIZE
        | DIMENSION_DEPTH
        | DIMENSION_INVALID_BOX
    )
    DIMENSION_BOX = (
        DIMENSION_WIDTH
        | DIMENSION_HEIGHT
        | DIMENSION_ASPECT_RATIO
        | DIMENSION_SIZE
        | DIMENSION_OFFSET
        | DIMENSION_DISTANCE_CENTER
        | DIMENSION_DISTANCE_EDGE
        | DIMENSION_INVALID_BOX
    )
    PIXEL_BASIC = PIXEL_MEAN | PIXEL_STD | PIXEL_VAR
    PIXEL_DISTRIBUTION = PIXEL_SKEW | PIXEL_KURTOSIS | PIXEL_ENTROPY | PIXEL_HISTOGRAM
    PIXEL = PIXEL_BASIC | PIXEL_DISTRIBUTION | PIXEL_MISSING | PIXEL_ZEROS
    VISUAL_BASIC = VISUAL_BRIGHTNESS | VISUAL_CONTRAST | VISUAL_SHARPNESS
    VISUAL = VISUAL_BASIC | VISUAL_DARKNESS | VISUAL_PERCENTILES
    HASH_DUPLICATES_BASIC = HASH_XXHASH | HASH_PHASH | HASH_DHASH
    HASH_DUPLICATES_D4 = HASH_XXHASH | HASH_PHASH_D4 | HASH_DHASH_D4
    HASH = HASH_DUPLICATES_BASIC | HASH_DUPLICATES_D4
    # Hashes cost many times what all the rest does, so they are taken only on request.
    ALL = NO_HASH = DIMENSION | PIXEL | VISUAL


def flag_names(flags: ImageStats) -> list[str]:
    return [str(flag.name).split("_", 1)[1].lower() for flag in flags]


def statistic_names(flags: ImageStats) -> list[str]:
    """The statistics that `flags` asks for, with those they are derived from."""
    if flags & ImageStats.PIXEL_ENTROPY:
        flags |= ImageStats.PIXEL_HISTOGRAM
    if flags & ImageStats.VISUAL & ~ImageStats.VISUAL_SHARPNESS:
        flags |= ImageStats.VISUAL_PERCENTILES
    return flag_names(flags)


METRICS = tuple(
    name
    for name in statistic_names(ImageStats.ALL)
    if name not in ("center", "invalid_box", "histogram", "percentiles")
)
"""The 22 statistics that are one number, and so can be held against a threshold."""

BACKGROUND_FRACTION = "background_fraction"
