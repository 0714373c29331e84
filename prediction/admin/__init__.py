"""The pages that predict events and draft scripts."""

from alignment.admin.scenarios import add_action
from prediction.admin.drafts_page import draft_selected
from prediction.services.drafts import MAY_DRAFT

add_action(draft_selected, "Draft with the language model", MAY_DRAFT)
