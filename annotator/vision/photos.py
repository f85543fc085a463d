"""Photos as upright 8-bit sRGB."""

from contextlib import suppress
from io import BytesIO
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageCms, ImageOps, UnidentifiedImageError

from annotator.core.errors import BadInput
from annotator.vision import limits

FORMATS = ("JPEG", "PNG", "TIFF", "BMP", "WEBP", "AVIF", "GIF")


def read_photo(path: Path) -> tuple[NDArray[np.uint8], str] | None:
    """The picture and the name of its format, or None if the file is no photo."""
    try:
        with Image.open(path, formats=FORMATS) as image:
            limits.check_size(*image.size, limits.MAX_PHOTO_PIXELS)
            # Cameras append previews and depth maps to a JPEG (making it an MPO) or a TIFF.
            if image.format not in ("MPO", "TIFF") and getattr(image, "is_animated", False):
                raise BadInput("animated pictures are not supported; save it as an MP4 video")
            name = "jpeg" if image.format == "MPO" else str(image.format).lower()
            ImageOps.exif_transpose(image, in_place=True)
            return np.array(_to_srgb(image)), name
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
