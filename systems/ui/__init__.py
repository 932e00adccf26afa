"""Laying out, drawing and operating the interface. None of it loads until a world has a control."""
