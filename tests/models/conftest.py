from tests.devices import device  # noqa: F401
