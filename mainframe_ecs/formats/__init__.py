"""Reading and writing files. It needs no GPU, and never runs code from a file. Each format is imported on demand."""
