"""`archiver export markdown`: the posts and pages as Markdown files, for a site generator."""
