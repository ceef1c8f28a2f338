"""Where WordPress's themes and page builders put the parts of a post."""

from archiver.documents.layouts import Layout

# How the ids of form plugins' scripts start, and their folders.
FORM_HANDLES = ("contact-form-7", "wpcf7", "swv-js", "wpforms", "formidable", "fluent-form", "fluentform")
FORM_FOLDERS = ("contact-form-7", "wpforms", "formidable", "fluentform")

LAYOUT = Layout(
    content=(
        # A product's or an event's entry is only its description, without the price or the date.
        "body.single-product div.type-product, body.single-product main, .tribe-events-single",
        ".wp-block-post-content, .entry-content",
        ".elementor-widget-theme-post-content, .et_pb_post_content, .fl-post-content",
        "[data-elementor-type=wp-page], [data-elementor-type=wp-post]",
    ),
    clutter=(
        ".post-nav-links, .page-links, .edit-link, .comments-area, .wp-block-comments, .comment-respond",
        ".sharedaddy, .jp-relatedposts, .addtoany_share_save_container, .yarpp-related",
        "iframe.wp-embedded-content, object.wp-block-file__embed, .swiper-slide-duplicate",
        ".products.related, .products.upsells, .wc-tabs, #tab-reviews, .woocommerce-breadcrumb",
        "body.single-product .wp-block-woocommerce-product-collection, .tribe-events-back",
    ),
    others=(
        ".wp-block-query, .wp-block-latest-posts, .wp-block-latest-comments, .elementor-posts",
        ".wp-block-comments, .comments-area, .widget-area, .products",
        "#masthead, #colophon, header.wp-block-template-part, footer.wp-block-template-part",
    ),
    title=("h1.wp-block-post-title, h1.entry-title, h1.product_title", ".wp-block-post-title"),
    date=(".wp-block-post-date:not(.wp-block-post-date__modified-date) time", "time.entry-date"),
    author=(".wp-block-post-author__name, .wp-block-post-author-name", ".byline a, .post-author a"),
    categories=(".taxonomy-category a, .taxonomy-product_cat a, .cat-links a, .posted_in a",),
    tags=(".taxonomy-post_tag a, .taxonomy-product_tag a, .tags-links a, .tagged_as a",),
    picture=("img.wp-post-image",),
    post=("body.single-post",),
    page=("body.page, body.single",),
    machinery=(
        "body.woocommerce-cart, body.woocommerce-checkout, body.woocommerce-account, body > .wp-embed",
    ),
    attachment=("body.attachment",),
    attached_file=("p.attachment a, .entry-attachment a", ".entry-attachment img, .wp-block-image img"),
    form_scripts=(
        *(f"script[id^='{handle}']" for handle in FORM_HANDLES),
        *(f"script[src*='/plugins/{folder}']" for folder in FORM_FOLDERS),
    ),
    form_clutter=(
        ".wpcf7-form-control-wrap:has(.wpcf7-quiz), .akismet-fields-container, .gform_validation_container",
        ".gform_next_button, .gform_previous_button, .wpforms-page-button",
    ),
    form_wrappers=(".gform_wrapper",),
    required_fields=(".wpcf7-acceptance:not(.optional, .invert) input",),
    scripted_forms=(".nf-form-cont",),
    comment_boxes=(".comment-respond",),
    number=r"\b(?:postid|page-id)-(\d+)",
    part=r"\b(?:single|page)-paged-(\d{1,6})\b",
)
