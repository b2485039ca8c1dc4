from django.urls import path

from . import second_look, words

urlpatterns = [
    path("model/", words.page, name="model"),
    path("model/words.csv", words.export, name="export-words"),
    path("model/second-look/", second_look.page, name="second-look"),
    path("model/second-look/<int:message_id>/change/", second_look.change, name="change-label"),
    path("model/second-look/<int:message_id>/keep/", second_look.keep, name="keep-label"),
    path("model/second-look/<int:message_id>/keep/undo/", second_look.undo_keeping, name="undo-keeping"),
]
