"""The whole job, through the real proxy, against a site that lives for the length of the demo."""
