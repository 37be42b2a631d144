"""Enlarging by sparse coding, which needs only numpy and Pillow."""
