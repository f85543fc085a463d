"""How the names of photos and videos end, for searching a folder."""

PHOTO_SUFFIXES = {".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp", ".avif", ".heic", ".gif"}
VIDEO_SUFFIXES = {
    *(".mp4", ".m4v", ".mov", ".avi", ".mkv", ".webm", ".wmv", ".asf", ".mpg", ".mpeg"),
    *(".ts", ".mts", ".m2ts", ".3gp", ".flv", ".ogv", ".mxf", ".vob", ".dv"),
}
DEPTH_SUFFIXES = {".bag", ".db3"}
# The file that makes a folder of colour and depth pictures one recording.
INTRINSICS = "intrinsics.json"
