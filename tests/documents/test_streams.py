"""HLS and DASH: what is saved of a stream, and that a player can play it."""

import re
import subprocess

import pytest

from archiver import Archive, documents
from archiver.documents import Document
from archiver.documents.stream_types import DASH, HLS
from archiver.model.records import Role
from tests.lab.copies import asked, crawl, mirror, update
from tests.lab.needs import need_program
from tests.lab.servers import nginx
from tests.lab.site import Reply, page

BASE = "https://a.org/v/"
MASTER = """#EXTM3U
#EXT-X-MEDIA:TYPE=AUDIO,GROUP-ID="lo",NAME="en",URI="lo-en.m3u8"
#EXT-X-MEDIA:TYPE=AUDIO,GROUP-ID="hi",NAME="en, loud",URI="hi-en.m3u8"
#EXT-X-MEDIA:TYPE=AUDIO,GROUP-ID="hi",NAME="de",URI="hi-de.m3u8"
#EXT-X-MEDIA:TYPE=SUBTITLES,GROUP-ID="s",NAME="en",URI="words.m3u8"
#EXT-X-STREAM-INF:AVERAGE-BANDWIDTH=9000,BANDWIDTH=900,RESOLUTION=640x360,AUDIO="lo"
low.m3u8
#EXT-X-STREAM-INF:BANDWIDTH=800,RESOLUTION=1280x720,CODECS="hvc1,mp4a.40.2",AUDIO="hi",SUBTITLES="s"
high.m3u8
#EXT-X-STREAM-INF:BANDWIDTH=1000,CODECS="mp4a.40.2"
sound.m3u8
#EXT-X-I-FRAME-STREAM-INF:BANDWIDTH=5,URI="frames.m3u8"
"""


def fetched(text, media_type):
    info = documents.read(Document(text.encode(), BASE + "list?t=7", media_type))
    return [ref.url.removeprefix(BASE) for ref in info.references if ref.role != Role.MENTION]


def saved(text, media_type, lost=()):
    def relink(reference):
        name = reference.url.removeprefix(BASE)
        return reference.url if name in lost else "copy/" + name.replace("?", "@")

    return documents.rewrite(Document(text.encode(), BASE + "list", media_type), relink).decode()


def manifest(period, root='mediaPresentationDuration="PT5S"'):
    return f'<MPD xmlns="urn:mpeg:dash:schema:mpd:2011" {root}><Period>{period}</Period></MPD>'


def track(inner):
    return f'<AdaptationSet><Representation id="a" bandwidth="9">{inner}</Representation></AdaptationSet>'


def test_a_master_names_only_the_best_variant_and_its_saved_renditions():
    assert fetched(MASTER, HLS) == ["high.m3u8", "hi-en.m3u8", "hi-de.m3u8", "words.m3u8"]
    text = saved(MASTER, HLS, lost=["words.m3u8", "hi-de.m3u8"])
    assert re.findall(r"[\w/-]+\.m3u8", text) == ["copy/hi-en.m3u8", "copy/high.m3u8"]
    assert 'CODECS="hvc1,mp4a.40.2",AUDIO="hi"\n' in text


def test_a_live_playlist_is_ended_and_names_open_keys_but_no_licence_server():
    text = """#EXTM3U\r\n#EXT-X-TARGETDURATION:2\r
#EXT-X-DEFINE:QUERYPARAM="t"
#EXT-X-MAP:URI="init.mp4",BYTERANGE="9@0"
#EXT-X-KEY:METHOD=AES-128,URI="key?t={$t}"
#EXT-X-KEY:METHOD=SAMPLE-AES,URI="https://a.org/licence",KEYFORMAT="com.widevine"
#EXTINF:2,\n#EXT-X-BYTERANGE:9@9\nall.mp4\n#EXTINF:2,\n#EXT-X-BYTERANGE:9\nall.mp4
#EXT-X-GAP\n#EXTINF:2,\ngap.mp4\n#EXT-X-PRELOAD-HINT:TYPE=PART,URI="next.mp4"
"""
    assert fetched(text, HLS) == ["init.mp4", "key?t=7", "all.mp4"]
    assert saved(text, HLS).endswith("gap.mp4\n#EXT-X-ENDLIST\n")


def test_a_radio_station_is_not_fetched():
    assert fetched("#EXTM3U\n#EXTINF:-1,Radio\nlive.mp3\nother", HLS) == []


@pytest.mark.parametrize(
    ("period", "files"),
    [
        (
            '<SegmentTemplate duration="2" startNumber="0" initialization="$RepresentationID$"/>'
            + track('<SegmentTemplate media="$Bandwidth$-$Number%03d$$$"/>'),
            "9-000$ 9-001$ 9-002$ a",
        ),
        (
            track(
                '<SegmentTemplate timescale="2" media="$Time$"><SegmentTimeline>'
                '<S t="1" d="1" r="1"/><S d="4" r="-1"/></SegmentTimeline></SegmentTemplate>'
            ),
            "1 2 3 7",
        ),
        (track('<SegmentTemplate duration="1" endNumber="2" media="$Number$"/>'), "1 2"),
        (
            "<BaseURL>x/</BaseURL>"
            + track(
                '<BaseURL>y/</BaseURL><SegmentList><Initialization sourceURL="i"/>'
                '<SegmentURL media="../1?a&amp;b"/></SegmentList>'
            ),
            "x/y/i x/1?a&b",
        ),
        (track('<BaseURL>one.mp4</BaseURL><SegmentBase indexRange="0-9"/>'), "one.mp4"),
        (
            "".join(
                f'<AdaptationSet mimeType="{kind}/x" lang="{lang}"><Representation height="{height}">'
                f"<BaseURL>{kind}-{lang}{height}</BaseURL></Representation></AdaptationSet>"
                for kind, lang, height in [
                    ("video", "", 9),
                    ("video", "", 10),
                    ("audio", "de", 0),
                    ("text", "en", 0),
                ]
            ),
            "video-10 audio-de0 text-en0",
        ),
    ],
    ids=["numbers", "times", "last number", "list", "one file", "best"],
)
def test_a_manifest_names_its_files_and_so_does_its_copy(period, files):
    assert fetched(manifest(period), DASH) == files.split()
    in_the_copy = fetched(saved(manifest(period), DASH), DASH)
    assert sorted(in_the_copy) == sorted("copy/" + name.replace("?", "@") for name in files.split())


def test_a_template_becomes_a_list_if_the_saved_names_follow_no_pattern():
    text = manifest(track('<SegmentTemplate duration="2" media="part?n=$Number$"/>'))
    assert 'media="copy/part@n=$Number$"' in saved(text, DASH)
    names = {"1": "a.m4s", "2": "a-7c.m4s", "3": "a-1e.m4s"}
    body = documents.rewrite(Document(text.encode(), BASE, DASH), lambda reference: names[reference.url[-1]])
    assert fetched(body.decode(), DASH) == list(names.values())


def test_a_live_manifest_ends_with_the_segments_that_it_lists():
    timeline = '<SegmentTimeline><S t="100" d="2" r="2"/></SegmentTimeline>'
    live = manifest(track(f'<SegmentTemplate media="$Time$">{timeline}</SegmentTemplate>'), 'type="dynamic"')
    assert fetched(live, DASH) == ["100", "102", "104"]
    for setting in ('type="static"', 'mediaPresentationDuration="PT6.000S"', 'presentationTimeOffset="100"'):
        assert setting in saved(live, DASH)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (
            manifest(track('<SegmentTemplate duration="2" media="$Number$"/>'), 'type="dynamic"'),
            "live stream",
        ),
        (manifest(track('<SegmentTemplate timescale="999999" duration="1" media="$Number$"/>')), "100,000"),
        (manifest(track('<SegmentTemplate duration="0"/>')), "no length"),
        (manifest(track('<SegmentTemplate duration="x"/>')), "no number"),
        ('<!DOCTYPE MPD [<!ENTITY a "b">]><MPD/>', "entities"),
        ("<MPD>", "malformed"),
    ],
    ids=range(6),
)
def test_a_manifest_that_cannot_be_followed_says_why_and_stays_as_it_came(text, reason):
    assert reason in documents.read(Document(text.encode(), BASE, DASH)).unparsed
    assert saved(text, DASH) == text


def test_lists_and_segments_are_known_by_their_bytes(serve, tmp_path):
    segment = Reply((b"G" + bytes(187)) * 3, "application/octet-stream")
    site = serve(
        {
            "/": page('<video src="/list.php?id=1"></video>'),
            "/list.php?id=1": Reply(b"#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\n/part?a=1&b=2\n"),
            "/part?a=1&b=2": segment,
        }
    )
    assert crawl(site, tmp_path).outlook.losses == ()
    assert "\npart@a=1&b=2.ts\n" in (tmp_path / "list_php@id=1.m3u8").read_text()
    assert mirror(tmp_path)["part@a=1&b=2.ts"] == segment.body


def test_an_update_reads_a_list_that_was_saved_as_a_plain_file(serve, tmp_path, monkeypatch):
    def playlist(request):
        body = b"#EXTM3U\n#EXTINF:2,\na.ts\n#EXT-X-ENDLIST\n"
        return (
            Reply(status=304)
            if request.headers["If-None-Match"]
            else Reply(body, HLS, headers={"ETag": '"1"'})
        )

    site = serve(
        {"/": page('<video src="a.m3u8"></video>'), "/a.m3u8": playlist, "/a.ts": Reply(b"G", "video/mp2t")}
    )
    with monkeypatch.context() as patch:
        patch.delitem(documents.media.FORMATS, HLS)
        assert [loss.kind for loss in crawl(site, tmp_path).outlook.losses] == ["streams"]
    assert (update(tmp_path).outlook.losses, "a.ts" in mirror(tmp_path)) == ((), True)


def frames(address):
    """How many frames ffprobe decodes of each stream, by its kind and width."""
    entries = ["-count_frames", "-show_entries", "stream=codec_type,width,nb_read_frames"]
    command = [need_program("ffprobe"), "-v", "error", *entries, "-of", "csv=p=0", address]
    lines = subprocess.run(command, check=True, capture_output=True, text=True).stdout.split()
    return {line.rpartition(",")[0]: int(line.rpartition(",")[2]) for line in lines}


FFMPEG_OPTIONS = {
    "hls/master.m3u8": "-hls_time 1 -hls_list_size 0 -hls_segment_type fmp4 -master_pl_name master.m3u8 "
    "-var_stream_map v:0,agroup:a|v:1,agroup:a|a:0,agroup:a -f hls hls/%v.m3u8",
    "ranges/master.m3u8": "-hls_time 1 -hls_list_size 0 -hls_flags single_file -master_pl_name master.m3u8 "
    "-var_stream_map v:0,agroup:a|v:1,agroup:a|a:0,agroup:a -f hls ranges/%v.m3u8",
    "numbers/a.mpd": "-seg_duration 1 -use_timeline 0 numbers/a.mpd",
    "times/a.mpd": "-seg_duration 1 -media_seg_name $RepresentationID$-$Time$.m4s times/a.mpd",
    "list/a.mpd": "-seg_duration 1 -use_template 0 list/a.mpd",
}


@pytest.mark.outside
def test_ffprobe_plays_the_best_quality_from_the_copy(serve, tmp_path):
    source, copy = tmp_path / "source", tmp_path / "copy"
    inputs = "-v error -f lavfi -i testsrc=d=3:r=10:s=64x48 -f lavfi -i sine=d=3"
    outputs = "-map 0 -map 0 -map 1 -c:v libx264 -g 10 -s:v:0 32x24 -b:v:0 9k -b:v:1 40k -c:a aac"
    for name, options in FFMPEG_OPTIONS.items():
        (source / name).parent.mkdir(parents=True)
        words = [word.replace("|", " ") for word in f"{inputs} {outputs} {options}".split()]
        subprocess.run([need_program("ffmpeg"), *words], cwd=source, check=True)
    for early in source.glob("times/2--*"):  # ffmpeg names the sound's first segment by a time before zero
        early.rename(source / "times/2-0.m4s")

    def signed(request):
        """The site serves each segment only at an address with a query, which no file can have."""
        path, _, query = request.target.partition("?")
        file = source / path[1:]
        if file.is_file() and file.suffix in (".m3u8", ".mpd"):
            return Reply(re.sub(rb"\.(m4s|ts)\b", rb".\1?sig=1", file.read_bytes()), "text/plain")
        is_served = file.is_file() and (query or file.suffix == ".mp4")
        return Reply(file.read_bytes(), None) if is_served else Reply(status=404)

    site = serve(
        {"/": page("".join(f'<video src="/{name}"></video>' for name in FFMPEG_OPTIONS)), "*": signed}
    )
    summary = crawl(site, copy)
    assert (summary.dead_links, Archive(copy).verify().faults) == ((), ())
    assert not [target for target in asked(site) if re.search(r"stream0|/0[^/]*$|init_0", target)]
    with nginx(tmp_path) as host:
        for name in FFMPEG_OPTIONS:
            # ffmpeg stops early in some of its own manifests, so the original sets the standard.
            original = frames(source / name)
            for played in (frames(copy / name), frames(f"{host.url}copy/{name}")):
                assert set(played) == {"video,64", "audio"}
                assert played["video,64"] == original["video,64"] >= 20
                assert played["audio"] >= 80
    assert not asked(site)
