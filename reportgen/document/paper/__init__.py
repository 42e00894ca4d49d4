"""What a paper needs beside its tables: numbers, the methods paragraph, checklist answers and the gaps appendix."""
