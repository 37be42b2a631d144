"""`--textsr-reread`: read what is in doubt again, from other views of the same pixels."""
