"""Lessons in bqplot that teach each idea by hand. Each is one call, and a widget."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
