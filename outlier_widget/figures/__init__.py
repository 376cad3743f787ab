"""bqplot figures, which the widget hands out and the lessons are built from."""
