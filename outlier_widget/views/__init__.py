"""What the widget and the report draw, as plain functions of a screening and a review.

`js/src/protocol/` describes each reply. Arrays stay numpy arrays until `wire.encode` packs them.
"""
