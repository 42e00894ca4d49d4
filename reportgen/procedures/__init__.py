"""Which interval and which test serve a design. `choice` is the one place that decides."""
