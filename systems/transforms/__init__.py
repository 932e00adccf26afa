"""Global transforms, and the cameras that follow them."""
