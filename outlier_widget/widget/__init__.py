"""The bridge to the browser: messages and buffers, and no statistics."""

import lazy_loader

# Loaded on first use, so that the report can build payloads without importing the widget stack.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
