"""Sight: regions from depth, SAM's masks, CLIP's names, and the object map."""
