import numpy as np
import pytest
from PIL import Image, ImageCms, ImageOps

from annotator.core.errors import BadInput
from annotator.vision.decoding import open_media
from tests.support.clips import numbered_picture

PICTURE = Image.fromarray(numbered_picture(37, (161, 121)))


def reread(tmp_path, image, file_format, **options):
    image.save(tmp_path / "original", file_format, **options)
    with open_media(tmp_path / "original") as media:
        (frame,) = media.frames()
        assert media.is_photo
    assert frame.pixels.shape == (media.height, media.width, 3)
    assert frame.pixels.dtype == np.uint8
    assert frame.pixels.flags.c_contiguous
    return frame.pixels.astype(int)


@pytest.mark.parametrize("file_format", ["JPEG", "PNG", "TIFF", "WEBP"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_orientation_is_applied_once(tmp_path, file_format, orientation):
    tagged = PICTURE.copy()
    tagged.getexif()[0x0112] = orientation
    pixels = reread(tmp_path, PICTURE, file_format, exif=tagged.getexif())

    assert abs(pixels - ImageOps.exif_transpose(tagged)).mean() < 4


@pytest.mark.parametrize(
    ("mode", "file_format"),
    [("L", "JPEG"), ("CMYK", "JPEG"), ("RGBA", "PNG"), ("LA", "PNG"), ("P", "GIF"), ("RGB", "BMP")],
)
def test_every_kind_of_photo_becomes_rgb(tmp_path, mode, file_format):
    image = PICTURE.convert(mode)
    assert abs(reread(tmp_path, image, file_format) - image.convert("RGB")).mean() < 4


@pytest.mark.parametrize("white", [1023, 4095, 65535])
def test_deep_greyscale_is_scaled_and_not_clipped(tmp_path, white):
    grey = np.asarray(PICTURE.convert("L"))
    deep = Image.fromarray(np.rint(grey * (white / 255)).astype(np.uint16))

    assert np.array_equal(reread(tmp_path, deep, "PNG")[..., 0], grey)


def test_transparent_parts_are_white(tmp_path):
    assert (reread(tmp_path, Image.new("RGBA", (32, 32), (9, 9, 9, 0)), "PNG") == 255).all()


def test_a_colour_profile_is_applied_and_a_broken_one_ignored(tmp_path):
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"-XYZ").replace(b"bXYZ", b"rXYZ").replace(b"-XYZ", b"bXYZ")
    red = Image.new("RGB", (32, 32), (200, 0, 0))

    assert reread(tmp_path, red, "PNG", icc_profile=swapped)[0, 0] == pytest.approx((0, 0, 200), abs=2)
    assert reread(tmp_path, red, "PNG", icc_profile=b"broken")[0, 0].tolist() == [200, 0, 0]


def test_a_cameras_appended_preview_is_ignored(tmp_path):
    pixels = reread(tmp_path, PICTURE, "MPO", save_all=True, append_images=[Image.new("RGB", (32, 32))])
    assert abs(pixels - PICTURE).mean() < 4


@pytest.mark.parametrize(
    ("image", "file_format", "options", "cause"),
    [
        (PICTURE, "GIF", {"save_all": True, "append_images": [PICTURE.rotate(90)]}, "animated"),
        (PICTURE, "TIFF", {"tiffinfo": {254: 1}}, "camera raw"),
        (Image.new("L", (8, 300)), "PNG", {}, "at least 16 pixels"),
    ],
)
def test_what_is_no_usable_photo_is_refused(tmp_path, image, file_format, options, cause):
    with pytest.raises(BadInput, match=cause):
        reread(tmp_path, image, file_format, **options)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("side", [10_000, 14_000])
def test_a_huge_photo_is_refused(tmp_path, side):
    with pytest.raises(BadInput, match="80 megapixels"):
        reread(tmp_path, Image.new("1", (side, side)), "BMP")


@pytest.mark.parametrize("file_format", ["JPEG", "PNG", "WEBP", "BMP", "TIFF"])
def test_a_cut_off_photo_is_refused(tmp_path, file_format):
    path = tmp_path / "photo"
    PICTURE.save(path, file_format)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 3 // 4])

    with pytest.raises(BadInput, match="cut off"), open_media(path):
        pass
