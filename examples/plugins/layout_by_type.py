"""Put all images in `images/` and all PDFs in `papers/`: archiver --plugin layout_by_type.py ..."""

FOLDERS = {"image/": "images", "application/pdf": "papers"}


class LayoutByType:
    # Two files that want one name are kept apart by archiver, and every link follows.
    def save_name(self, path: str, media_type: str) -> str | None:
        for beginning, folder in FOLDERS.items():
            if media_type.startswith(beginning):
                return f"{folder}/{path.rpartition('/')[2]}"
        return None


def register() -> LayoutByType:
    return LayoutByType()
