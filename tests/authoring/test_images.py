import io
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageCms

from realtask.analysis.errors import InputError
from realtask.stimuli.images import find_image, image_name, web_image


def sent(path):
    image_name(path)
    return Image.open(io.BytesIO(web_image(path)))


@pytest.mark.parametrize("suffix", ["jpg", "webp", "png"])
def test_a_phone_photo_comes_out_upright_small_and_without_metadata(tmp_path, suffix):
    photo = Image.new("RGB", (1600, 1200), "blue")
    photo.paste("red", (0, 0, 800, 1200))
    exif = Image.Exif()
    exif[0x0112], exif[0x010F] = 6, "SecretPhone"  # Turn clockwise: the left goes to the top.
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    photo.save(path := tmp_path / f"photo.{suffix}", exif=exif, icc_profile=profile)
    image = sent(path)
    assert image.size == (768, 1024)
    assert image.getpixel((400, 100))[0] > 240 and image.getpixel((400, 900))[2] > 240
    assert not {"exif", "xmp", "icc_profile"} & image.info.keys()
    assert b"SecretPhone" not in web_image(path)


def test_an_iphones_heic_is_read_and_turned():
    image = sent(Path(__file__).with_name("turned.heic"))  # Stored 128 by 64, red on the left.
    assert image.size == (64, 128) and image.getpixel((30, 10))[0] > 240
    assert "exif" not in image.info


def test_a_16_bit_scan_keeps_its_shades(tmp_path):
    shades = np.repeat(np.array([[0, 2000, 4000]], np.uint16), 16, axis=1).repeat(16, axis=0)
    Image.fromarray(shades).save(path := tmp_path / "scan.png")
    assert [sent(path).getpixel((x, 8))[0] for x in (8, 24, 40)] == pytest.approx(
        [0, 127, 255], abs=4
    )


@pytest.mark.parametrize("suffix", ["jpg", "webp", "png"])
def test_a_file_that_was_cut_short_is_refused(tmp_path, suffix):
    Image.effect_noise((200, 200), 50).save(path := tmp_path / f"cut.{suffix}")
    path.write_bytes(path.read_bytes()[:3000])
    with pytest.raises(InputError, match=path.name):
        image_name(path)


def test_too_many_pixels_are_refused(tmp_path):
    Image.new("1", (9000, 9000)).save(path := tmp_path / "vast.png")
    with pytest.raises(InputError, match="over 80,000,000 pixels"):
        image_name(path)


def test_images_are_found_as_people_name_them(tmp_path):
    (tmp_path / "images").mkdir()
    (path := tmp_path / "images" / "a.png").touch()
    assert {find_image(tmp_path, n) for n in ("a.png", "images/a.png", "images\\a.png")} == {path}
