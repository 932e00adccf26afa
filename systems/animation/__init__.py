"""What changes with time: flipbooks, timers and tweens."""
