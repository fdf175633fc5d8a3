"""What is known about particular libraries, and the languages that their strings hold."""
