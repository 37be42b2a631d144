"""Resample a large image a band of rows at a time, so that no whole copy of it is needed."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from PIL import Image

_ROWS = 512


@dataclass(frozen=True)
class Band:
    """Rows `top` to `bottom` of an image that is `size` large."""

    size: tuple[int, int]
    top: int
    bottom: int

    @property
    def box(self) -> tuple[int, int, int, int]:
        return 0, self.top, self.size[0], self.bottom

    def of(
        self,
        image: Image.Image,
        kernel: Image.Resampling = Image.Resampling.BICUBIC,
        extent: tuple[float, float] | None = None,
    ) -> Image.Image:
        """This band of `image`, or of its top left `extent`, as if that were resized to `size`."""
        width, height = extent or image.size
        box = (0, self.top / self.size[1] * height, width, self.bottom / self.size[1] * height)
        return image.resize((self.size[0], self.bottom - self.top), kernel, box)


def bands(size: tuple[int, int], rows: int = _ROWS) -> Iterator[Band]:
    return (Band(size, top, min(top + rows, size[1])) for top in range(0, size[1], rows))


def in_bands(size: tuple[int, int], draw: Callable[[Band], Image.Image]) -> Image.Image:
    """A grey image, put together from what `draw` makes for each band."""
    result = Image.new("L", size)
    for band in bands(size):
        result.paste(draw(band), band.box)
    return result
