"""Self-play training. Its only public face is the `kozmaca-train` command."""
