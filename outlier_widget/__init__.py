"""Find, understand and rule on outliers in a notebook."""

import lazy_loader

# The names live in __init__.pyi and load on first use, so importing the package costs little.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
