"""Statistics on arrays. Nothing here knows about studies, files or reports."""
