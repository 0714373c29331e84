"""The addresses of the story pages."""

from django.urls import include, path

from textmapping.admin import scenario_pages, story_list, story_page

story = [
    path("", story_page.story_page, name="story"),
    path("patterns/", story_page.patterns),
    path("edit/", story_page.edit),
    path("undo/", story_page.undo_or_redo, {"is_redo": False}),
    path("redo/", story_page.undo_or_redo, {"is_redo": True}),
    path("move/", story_page.move, name="move-story"),
]
scenario = [
    path("map/", story_list.map_stories, name="map-stories"),
    path("ask-model/", story_list.ask_model, name="label-mentions"),
    path("remove-model-labels/", story_list.remove_model_labels, name="remove-model-labels"),
    path("suggestions/", scenario_pages.suggestions_page, name="story-suggestions"),
    path("suggestions/decide/", scenario_pages.decide, name="decide-suggestion"),
    path("pass/", scenario_pages.start_pass, name="start-story-pass"),
    path("agreement/", scenario_pages.agreement_page, name="story-agreement"),
]

urlpatterns = [
    path("admin/stories/place/", story_list.map_stories, name="place-stories"),
    path("admin/stories/<int:story_id>/", include(story)),
    path("admin/stories/of/<int:scenario_id>/", include(scenario)),
]
