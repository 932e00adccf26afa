"""What a level editor says about the things that it placed."""
