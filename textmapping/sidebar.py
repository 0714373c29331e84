from loomcore.sidebar import model_entry

STORIES = [model_entry("Stories", "auto_stories", "acquisition", "story", "/admin/stories/")]
