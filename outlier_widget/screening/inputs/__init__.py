"""Takes in a table or an image set, at the fit and in each later batch."""
