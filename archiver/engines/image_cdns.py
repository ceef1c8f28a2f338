"""Image CDNs whose URLs quote the address of the original picture, which the site itself also serves."""

# Each pattern matches a URL from its host up to where the original's address begins.
IMAGE_CDNS = (
    r"i\d\.wp\.com/",  # Jetpack
    r"(?:cdn|sp-ao|no-cdn)\.shortpixel\.ai/(?:spai|client|ai)/[^/]++/",
    r"[\w-]++\.i\.optimole\.com/(?:[^?]*?/)??(?=https?://)",
    r"res\.cloudinary\.com/[\w-]++/image/fetch/(?:[^?]*?/)??(?=https?://)",
)
