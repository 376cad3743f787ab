"""Replies to the browser, as plain functions of a screening and a review.

`js/src/protocol.ts` describes each. Arrays stay numpy arrays until `wire.encode` packs them.
"""
