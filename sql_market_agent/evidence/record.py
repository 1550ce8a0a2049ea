from pydantic import BaseModel, ConfigDict


class Record(BaseModel):
    """A frozen value that is stored, and sent between layers, as JSON."""

    model_config = ConfigDict(
        frozen=True, defer_build=True, ser_json_bytes="base64", val_json_bytes="base64", allow_inf_nan=False
    )
