"""The bridge to the browser: messages and buffers, and no statistics."""

from .explorer import Explorer, explore, explore_images

__all__ = ["Explorer", "explore", "explore_images"]
