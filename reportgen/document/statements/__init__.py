"""What was found, in plain sentences. Page one takes the most important, and each section its own."""
