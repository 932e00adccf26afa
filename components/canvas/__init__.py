"""What shapes the picture: items, cameras, the viewport, layers, drawings, text, materials and lights."""
