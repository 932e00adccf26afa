"""Rebuilding the chunks that changed, and streaming those that come into view."""
