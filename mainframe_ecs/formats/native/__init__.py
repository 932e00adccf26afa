"""Our own files: `.mscene` for a scene, and `.mres` for a resource. docs/formats.md describes them."""
