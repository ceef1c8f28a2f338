"""Where a page keeps its content, and what it says about that."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Layout:
    """CSS selectors for the parts of one program's pages. Those in a tuple are tried in their order."""

    content: tuple[str, ...] = ()
    clutter: tuple[str, ...] = ()  # what is removed from the content, such as share buttons
    others: tuple[str, ...] = ()  # what shows other posts or comments, whose titles and dates do not count
    title: tuple[str, ...] = ()
    date: tuple[str, ...] = ()
    author: tuple[str, ...] = ()
    categories: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    picture: tuple[str, ...] = ()  # the one that stands for the post
    # A page that has one of these elements is of that kind.
    post: tuple[str, ...] = ()
    page: tuple[str, ...] = ()
    machinery: tuple[str, ...] = ()  # a cart, for example
    attachment: tuple[str, ...] = ()
    attached_file: tuple[str, ...] = ()  # on an attachment's page, the link to the file or the picture
    # What a form loses when it is made to post without its plugin, and what takes that plugin's place.
    form_scripts: tuple[str, ...] = ()
    form_clutter: tuple[str, ...] = ()
    form_wrappers: tuple[str, ...] = ()  # hidden until the plugin's script has run
    required_fields: tuple[str, ...] = ()  # those that only the script or the server knows to be
    scripted_forms: tuple[str, ...] = ()  # empty elements in which a script draws a contact form
    comment_boxes: tuple[str, ...] = ()  # a comment form with its heading
    # Patterns for the body's classes. Their groups are the post's number, and the part of a long post.
    number: str | None = None
    part: str | None = None


# What HTML, schema.org, microformats and common themes say on any site.
USUAL_LAYOUT = Layout(
    content=("[itemprop~=articleBody]", ".e-content", ".entry-content", ".post-content", ".post-body"),
    clutter=(
        "nav, [role=navigation], [role=search], [role=complementary], .breadcrumb, .breadcrumbs",
        "#comments, #disqus_thread, a.headerlink, a.header-anchor, .screen-reader-text, .sr-only",
    ),
    others=("aside, nav, #comments, .comments, #sidebar, .sidebar, .related, .related-posts",),
    title=("[itemprop~=headline]", ":is(.entry-title, .post-title):not(a *)", "article h1", "main h1"),
    date=(
        "meta[property='article:published_time']",
        "[itemprop~=datePublished], .dt-published, time.published, time[pubdate]",
        "meta[name=date i], meta[name='dc.date' i], meta[name='dcterms.created' i]",
        "article time[datetime], .post-date, .entry-date",
        ".post-meta, .entry-meta, header .meta",
    ),
    author=(
        "meta[name=author i]",
        "[itemprop~=author] [itemprop~=name], .p-author, .author .fn, a[rel~=author]",
    ),
    categories=("a[rel~=category], .p-category", "meta[property='article:section']"),
    tags=(
        "meta[property='article:tag']",
        "a[rel~=tag]:not([rel~=category], [href*=categor])",
        ".tags a, .post-tags a",
    ),
    picture=("meta[property='og:image']",),
)
