"""From a string to glyphs: fonts, markup, direction, shaping, line breaks and carets. It loads with the first text."""
