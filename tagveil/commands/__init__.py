"""One module for each command. Heavy imports wait inside the functions, so that --help is quick."""
