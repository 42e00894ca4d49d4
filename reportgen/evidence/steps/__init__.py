"""Steps from Evidence to Evidence, so that no analysis needs to know about any of them."""
