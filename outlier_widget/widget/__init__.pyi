from .explorer import Explorer as Explorer
from .explorer import explore as explore
from .explorer import explore_images as explore_images
