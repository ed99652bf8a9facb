"""Playing against the bots: in a browser, in a terminal, and one move at a time over HTTP."""
