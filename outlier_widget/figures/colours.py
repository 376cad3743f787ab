"""The figures' colours, which serve on light and dark themes."""

# Mid-tones from the Okabe-Ito family: apart for colour-blind readers, legible on white and black.
BLUE, ORANGE, GREEN, PURPLE, GREY = "#2f8bd0", "#e0691b", "#12a37f", "#b565c4", "#8b949e"
# The host's text colour, so that a figure follows a change of theme.
INK = "var(--jp-content-font-color1, currentColor)"
