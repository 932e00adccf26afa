"""Showing saved files in a running game. This loads only once a game in development has read a file."""
