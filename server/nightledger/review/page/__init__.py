"""The debrief as one self-contained page, for a browser or an editor's web view."""

from nightledger.review.page.page import PageHunk, to_html

__all__ = ["PageHunk", "to_html"]
