from ..loaders.conftest import elsewhere, models  # noqa: F401
