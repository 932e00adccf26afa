"""The editor. Its tools and its undo are plain Python, and only `ui` knows of imgui."""
