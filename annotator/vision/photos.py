"""Photos as upright 8-bit sRGB."""

import warnings
from contextlib import suppress
from io import BytesIO
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageCms, UnidentifiedImageError

from annotator.core.errors import BadInput
from annotator.vision import limits

FORMATS = ("JPEG", "PNG", "TIFF", "BMP", "WEBP", "AVIF", "GIF")
UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


def read_photo(path: Path) -> tuple[NDArray[np.uint8], str] | None:
    """The picture and the name of its format, or None if the file is no photo."""
    try:
        # Pillow's warnings are about metadata, or about sizes that are refused below.
        with warnings.catch_warnings(action="ignore"), Image.open(path, formats=FORMATS) as image:
            limits.check_size(*image.size, limits.MAX_PHOTO_PIXELS)
            # Cameras append previews and depth maps to a JPEG (making it an MPO) or a TIFF.
            if image.format not in ("MPO", "TIFF") and getattr(image, "is_animated", False):
                raise BadInput("animated pictures are not supported; save it as an MP4 video")
            name = "jpeg" if image.format == "MPO" else str(image.format).lower()
            if image.format == "TIFF" and image.getexif().get(ExifTags.Base.NewSubfileType, 0) & 1:
                raise BadInput("camera raw files are not supported; save it as JPEG")
            # Loading turns a TIFF upright and drops its tag. Other formats are turned here, and not with
            # exif_transpose, which rewrites all of the EXIF data and fails on a camera's odd entries.
            image.load()
            turn = UPRIGHT.get(image.getexif().get(ExifTags.Base.Orientation, 1))
            picture = _to_srgb(image)
            return np.array(picture if turn is None else picture.transpose(turn)), name
    except UnidentifiedImageError:
        return None
    except Image.DecompressionBombError as error:
        raise BadInput(
            f"the picture is over the limit of {limits.MAX_PHOTO_PIXELS / 1e6:.0f} megapixels"
        ) from error
    except (OSError, SyntaxError, ValueError, RuntimeError) as error:
        raise BadInput("the photo is cut off or damaged") from error


def _to_srgb(image: Image.Image) -> Image.Image:
    profile = image.info.get("icc_profile")
    if image.mode.startswith(("I", "F")):
        # Pillow would clip at 255. Cameras store 10 to 16 bits here, so the brightest pixel tells the depth.
        levels = np.nan_to_num(np.asarray(image, np.float32)).clip(0)
        white = 2 ** max(int(levels.max()).bit_length(), 8) - 1
        if image.mode == "F" and levels.max() <= 1:
            white = 1
        image = Image.fromarray(np.rint(levels * (255 / white)).astype(np.uint8))
    elif image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    if image.mode != "CMYK":
        image = image.convert("RGB")
    if profile:
        # As in a browser, a profile that does not fit the picture is ignored.
        with suppress(ImageCms.PyCMSError):
            srgb = ImageCms.createProfile("sRGB")
            image = ImageCms.profileToProfile(image, BytesIO(profile), srgb, outputMode="RGB") or image
    return image.convert("RGB")
