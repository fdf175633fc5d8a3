"""Files as they are saved or open: encodings, notebooks, and which ones a folder holds."""
