"""Small sites that look like real ones: old and new layouts, five languages, and valid files."""

# ruff: noqa: E501  # sample pages keep their lines

import io
import json
import random
import struct
import zipfile
import zlib

from tests.lab.site import Reply, css

WORDS = {
    "en": """the a of to and in is for with when each after before server client request queue worker option value
    default file folder cache timeout retry returns reads writes starts stops holds limit batch message schedule
    task result user group key index table column backup version release plugin event handler thread memory disk
    network address format field record stream buffer order priority small large first last every never can must""",
    "de": """der die das und mit für aus ist wird nach ohne sehr Holz Eiche Buche Leinen Wolle Griff Klinge Stahl
    Werkstatt Küche Garten Oberfläche Pflege Größe Gewicht Farbe Form Handarbeit Qualität Öl Wasser Jahre Alltag
    geschliffen geölt gewebt gefertigt robust leicht schwer weich glatt langlebig natürlich passt hält liegt
    eignet bleibt Tisch Regal Deckel Boden Rand Naht Leder Messing Keramik Glasur Schwarzwald Meister täglich""",
    "ru": """и в на с по для из был была после около город село река мост церковь усадьба завод школа улица площадь
    купец мастер житель архив документ письмо карта год век зима лето война ярмарка дорога станция построен открыт
    основан сохранился находится упоминается старый новый каменный деревянный главный уездный северный большой
    история семья музей пожар пристань мельница торговля население здание берег лес поле губерния праздник""",
    "ja": """今日は 昨日の 朝から 夕方に 山の 川沿いを 駅前で 古い 小さな 静かな 温泉に 神社の 商店街を 友人と 家族で
    歩いて 眺めて 立ち寄り 写真を 蕎麦を お茶を 桜が 紅葉が 雪が 雨の 電車で 峠を 港の 宿に 地図を 美しく 珍しい
    有名な 季節の 祭りが 橋を 渡り 登って 見つけた 楽しんだ 思い出す 始まる 庭園と 市場で 職人の 海岸まで 久しぶりに""",
    "ar": """في من إلى على عن مع بعد قبل خلال المدينة المجلس الجامعة المدرسة الطلاب السوق الميناء المشروع الطريق
    المياه الزراعة الثقافة المعرض الكتاب المكتبة الفريق المباراة أعلن افتتح قال أكد بدأ شارك زار الجديد القديم الكبير
    المحلي السنوي اليوم الأسبوع العام السكان الخدمات التعليم الصحة البرنامج اللجنة تطوير بناء دعم تنظيم نتائج""",
}
SMALL_PRINT = {
    "en": "© 2014–2026 The Quill authors. Licensed under CC BY 4.0. Found a mistake? Tell us on the mailing list.",
    "de": "© Holzwerk Maier GmbH, Talstraße 4, 79098 Freiburg. Alle Preise inkl. MwSt. Impressum · AGB · Widerruf",
    "ru": "© 2003–2026 Краеведческое общество. При перепечатке материалов ссылка на сайт обязательна.",
    "ja": "© 2008 旅の手帖 当サイトの文章・写真の無断転載を禁じます。お問い合わせはメールでお願いします。",
    "ar": "© جريدة الساحل. جميع الحقوق محفوظة. من نحن · اتصل بنا · سياسة الخصوصية · أعلن معنا",
}
NAMES = {"en": "Quill manual", "de": "Holzwerk", "ru": "Наш край", "ja": "旅の手帖", "ar": "جريدة الساحل"}
PATHS = [f"/articles/{n}.html" for n in range(12)]


def phrase(language, seed, words=3):
    """A few words in the language, the same for the same seed."""
    chosen = random.Random(f"{language}{seed}").choices(WORDS[language].split(), k=words)
    return ("" if language == "ja" else " ").join(chosen).capitalize()


def text(language, seed, paragraphs=5):
    """Paragraphs of about fifty words each."""
    stop = "。" if language == "ja" else ". "
    sentences = ((phrase(language, (seed, p, s), 9 + s) + stop for s in range(5)) for p in range(paragraphs))
    return "".join(f"<p>{''.join(paragraph)}</p>\n" for paragraph in sentences)


def links(language, paths=PATHS):
    """A list of links, each under its page's title."""
    return "<ul>" + "".join(f'<li><a href="{p}">{phrase(language, p)}</a></li>' for p in paths) + "</ul>"


def modern(language, title, content):
    """A page with a header, menu, sidebar and footer in semantic markup."""
    direction = "rtl" if language == "ar" else "ltr"
    return Reply(
        f"""<!DOCTYPE html>
<html lang="{language}" dir="{direction}"><head><meta charset="utf-8"><title>{title} | {NAMES[language]}</title>
<meta name="viewport" content="width=device-width"><link rel="stylesheet" href="/theme.css"></head>
<body><header class="masthead"><a href="/">{NAMES[language]}</a><nav>{links(language, PATHS[:5])}</nav></header>
<div class="wrap"><main><article><h1>{title}</h1>{content}</article></main>
<aside><h2>{phrase(language, "side")}</h2>{links(language, PATHS[5:])}</aside></div>
<footer><p>{SMALL_PRINT[language]}</p></footer></body></html>""".encode()
    )


def tables(language, title, content):
    """A page laid out with tables and font tags, in the encoding of its day."""
    charset = {"ru": "windows-1251", "ja": "shift_jis", "de": "windows-1252"}.get(language, "utf-8")
    menu = "".join(f'&raquo; <a href="{path}">{phrase(language, path)}</a><br>' for path in PATHS)
    markup = f"""<HTML><HEAD><META http-equiv="Content-Type" content="text/html; charset={charset}">
<TITLE>{NAMES[language]} :: {title}</TITLE></HEAD><BODY bgcolor="#FFFFEE"><TABLE width=760 cellpadding=4>
<TR><TD colspan=2 bgcolor="#336699"><a href="/"><FONT size=6>{NAMES[language]}</FONT></a></TD></TR>
<TR><TD width=170 valign=top><FONT size=2>{menu}<HR>{text(language, "about", 1)}</FONT></TD>
<TD valign=top><FONT size=4><B>{title}</B></FONT><BR>{content}</TD></TR>
<TR><TD colspan=2 align=center><FONT size=1>{SMALL_PRINT[language]}</FONT></TD></TR></TABLE></BODY></HTML>"""
    return Reply(markup.encode(charset, "xmlcharrefreplace"), f"text/html; charset={charset}")


def articles(layout, language, content=None, mark="GOOD"):
    """Twelve marked pages, short and long, unless `content(path)` gives their text."""
    content = content or (lambda path: text(language, path, (3, 6, 14)[PATHS.index(path) % 3]))
    return {path: layout(language, phrase(language, path), f"{content(path)} {mark}") for path in PATHS}


def site(layout, language, content=None, files=()):
    """The articles, a stylesheet and a front page that also links to the files."""
    front = layout(language, NAMES[language], text(language, "front", 2) + links(language, [*PATHS, *files]))
    theme = css("body{font:16px/1.5 serif;margin:0}.wrap{display:flex}aside{width:14em}")
    return {"/": front, "/theme.css": theme, **articles(layout, language, content), **dict(files)}


def product(path, offer=True):
    """A shop's description of one product, with or without the offer to buy it."""
    number = PATHS.index(path)
    facts = f"<table><tr><th>Artikelnummer<td>HW-{4100 + number * 37}<tr><th>Gewicht<td>{90 + number * 55} g</table>"
    order = f"<p class=price>{19 + number * 7},90 €</p><button>In den Warenkorb</button>{text('de', 'shipping', 2)}"
    return text("de", path, 1) + facts + (order if offer else "")


def photo(seed, mark, side=64, grey=False):
    """A valid PNG of coloured noise, with the mark as its comment."""

    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    noise = random.Random(str(seed))
    rows = b"".join(b"\0" + noise.randbytes(side * (1 if grey else 3)) for _ in range(side))
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", side, side, 8, 0 if grey else 2, 0, 0, 0))
    rest = (
        chunk(b"IDAT", zlib.compress(rows))
        + chunk(b"tEXt", b"Comment\0" + mark.encode())
        + chunk(b"IEND", b"")
    )
    return Reply(b"\x89PNG\r\n\x1a\n" + header + rest, "image/png")


def gif(seed, mark, side=64):
    """A valid uncompressed GIF of grey noise, with the mark as its comment."""
    noise = random.Random(str(seed))
    screen = struct.pack("<HHBBB", side, side, 0xF6, 0, 0) + bytes(
        2 * n for n in range(128) for _ in range(3)
    )
    rows = b"".join(bytes([side + 1, 128, *noise.choices(range(128), k=side)]) for _ in range(side))
    image = b"," + struct.pack("<HHHHB", 0, 0, side, side, 0) + b"\7" + rows + b"\1\x81\0"
    return Reply(
        b"GIF89a" + screen + b"!\xfe" + bytes([len(mark)]) + mark.encode() + b"\0" + image + b";", "image/gif"
    )


def gallery(language, make=photo):
    """A site whose pages each show one picture and a caption, and the pictures' paths."""
    pictures = {path: f"/media/{n}" for n, path in enumerate(PATHS)}
    routes = site(
        modern, language, lambda p: f'<img src="{pictures[p]}"><p>{phrase(language, ("caption", p), 9)}'
    )
    return routes | {url: make(url, "GOOD") for url in pictures.values()}, list(pictures.values())


def pdf(mark, pages):
    """A valid PDF with a line of text on each page."""
    kids = " ".join(f"{3 + 2 * n} 0 R" for n in range(pages))
    font = "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Kids[{kids}]/Count {pages}>>"]
    for n in range(pages):
        stream = f"BT /F 11 Tf 50 780 Td ({mark} {phrase('en', (mark, n), 14)}) Tj ET"
        objects.append(f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]{font}/Contents {4 + 2 * n} 0 R>>")
        objects.append(f"<</Length {len(stream)}>>\nstream\n{stream}\nendstream")
    body, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    trailer = f"trailer\n<</Size {len(objects) + 1}/Root 1 0 R>>\nstartxref\n{len(body)}\n%%EOF\n"
    return Reply((body + table + trailer).encode(), "application/pdf")


def zipped(mark, members):
    """A valid ZIP archive, with the mark as its comment."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as bundle:
        bundle.comment = mark.encode()
        for n in range(members):
            bundle.writestr(zipfile.ZipInfo(f"chapter-{n}.html"), text("en", (mark, n)), zipfile.ZIP_DEFLATED)
    return Reply(buffer.getvalue(), "application/zip")


def woff(mark, size, kind="font/woff"):
    """A well-formed WOFF container around one table of filler, which holds the mark."""
    table = (mark.encode() + random.Random(size).randbytes(size))[:size]
    checksum = sum(struct.unpack(f">{size // 4}I", table)) % 2**32
    header = b"wOFF\0\1\0\0" + struct.pack(">IHHIHH5I", 64 + size, 1, 0, 28 + size, 1, 0, 0, 0, 0, 0, 0)
    return Reply(header + b"glyf" + struct.pack(">4I", 64, size, size, checksum) + table, kind)


def rss(language, mark):
    """An RSS feed with the whole text of every article."""
    items = "".join(
        f"<item><title>{phrase(language, path)}</title><link>http://HOST{path}</link>"
        f"<description><![CDATA[{text(language, path)}]]></description></item>"
        for path in PATHS
    )
    about = f"<title>{NAMES[language]}</title><link>http://HOST/</link><description>{mark}</description>"
    feed = f'<?xml version="1.0" encoding="utf-8"?><rss version="2.0"><channel>{about}{items}</channel></rss>'
    return Reply(feed.encode(), "application/rss+xml")


def events(mark, count):
    """A JSON calendar with this many events."""
    listed = [{"id": n, "day": f"2026-05-{n % 28 + 1:02}", "title": phrase("de", n, 8)} for n in range(count)]
    return Reply(
        json.dumps({"events": listed, "total": count, "calendar": mark}, indent=2).encode(),
        "application/json",
    )
