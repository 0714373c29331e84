"""The people who answer in campaigns, or whose links were imported."""

import secrets

from django.db import models

from acquisition.contributors.platforms import PLAIN
from acquisition.corpus.cleaning import MAX_NAME_LENGTH


def new_pseudonym() -> str:
    """A random name, so that nothing leads from it to a platform's id."""
    return f"c{secrets.token_hex(6)}"


class Contributor(models.Model):
    IMPORTED = "import"
    ERASED = "(erased) "
    """The start of what replaces an erased id. No platform's id can start like this."""

    platform = models.CharField(max_length=20)
    platform_id = models.CharField(max_length=MAX_NAME_LENGTH)
    pseudonym = models.CharField(max_length=20, unique=True, default=new_pseudonym)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["platform", "platform_id"], name="one_row_a_person")
        ]

    def __str__(self) -> str:
        return self.pseudonym

    @property
    def payee(self) -> str:
        """The name in pay files: the person's platform's id, or their reference on a plain link."""
        if self.platform == PLAIN:
            return self.pseudonym
        return "" if self.platform_id.startswith(self.ERASED) else self.platform_id

    @property
    def shown_name(self) -> str:
        return self.payee or self.pseudonym
