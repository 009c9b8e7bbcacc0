"""The browser extension's files, a package so that they ship in the wheel."""
