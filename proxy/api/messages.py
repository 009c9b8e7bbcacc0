"""What the API's requests and replies have in common."""

from pydantic import BaseModel, ConfigDict


class Message(BaseModel):
    # A misspelt key must not leave a default in force.
    model_config = ConfigDict(extra="forbid", from_attributes=True)


class SiteKeys(Message):
    kind: str | None = None
    url: str | None = None
    handle: str | None = None
    mode: str | None = None
    audience: str | None = None
    rate: float | str | None = None
    max_rate: float | None = None
    strategy: str | None = None
    exclude: list[str] | None = None
    daily_cap: int | None = None
    keep_private: list[str] | None = None
    only_public: list[str] | None = None
    poll_minutes: float | None = None
    gateway_port: int | None = None
    gateway_to: str | None = None
    own: bool | None = None
    ca_file: str | None = None
    token_file: str | None = None


class SiteChanges(SiteKeys):
    """Null removes a key. The settings judge the values, as they do in the file."""

    population: str | None = None

    @property
    def given(self) -> dict[str, object]:
        return self.model_dump(exclude_unset=True)
