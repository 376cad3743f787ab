"""Tables in time order: spikes, shifts, stuck sensors and gaps, as episodes."""

from .column import Band
from .course import Course
from .detector import TimeSeries
from .offer import plain_time_axis

__all__ = ["Band", "Course", "TimeSeries", "plain_time_axis"]
