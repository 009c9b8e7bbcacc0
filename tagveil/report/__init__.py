"""The figures and wording of `tagveil report`, and what `tagveil sanitise` prints."""
