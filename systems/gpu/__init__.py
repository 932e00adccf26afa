"""Uploading and drawing a prepared frame with wgpu."""
