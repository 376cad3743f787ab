"""Tables in time order: spikes, shifts, stuck sensors and gaps, as episodes."""

from .column import Band
from .course import Course
from .detector import TimeSeries, time_rule
from .expectations import Part
from .offer import plain_time_axis
from .stations import could_name_stations

__all__ = [
    "Band",
    "Course",
    "Part",
    "TimeSeries",
    "could_name_stations",
    "plain_time_axis",
    "time_rule",
]
