"""Every kind of image set, with its names, classes, splits and boxes."""
