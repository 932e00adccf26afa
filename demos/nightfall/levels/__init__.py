"""What `make_content` builds the levels from. The game itself only loads their files."""
