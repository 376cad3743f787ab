"""Tables in time order: spikes, shifts, stuck sensors and gaps, as episodes."""

from .column import Band
from .detector import TimeSeries, time_rule
from .expectations import Part
from .offer import plain_time_axis
from .stations import could_name_stations
from .time_findings import TimeFindings

__all__ = [
    "Band",
    "Part",
    "TimeFindings",
    "TimeSeries",
    "could_name_stations",
    "plain_time_axis",
    "time_rule",
]
